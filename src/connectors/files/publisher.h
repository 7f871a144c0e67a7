#pragma once

#include <map>
#include <set>

#include "connectors/files/folder_contents.h"
#include "engine/position_store.h"

namespace wharf {

/// What a load of files needs to know of the table that they are for, which is a plain folder or
/// one that a catalog describes.
class Publisher {
 public:
  /// What becomes of the files that are there.
  struct Change {
    std::vector<std::string> removals;
    /// By canonical name, the folders of partitions that another program has spelled.
    std::map<std::string, std::string> folders;
    /// No file would be left to show the columns, so one without rows is wanted.
    bool needs_file = false;
    std::vector<std::string> notes;
  };

  virtual ~Publisher() = default;

  /// For messages.
  virtual std::string Name() const = 0;
  /// Holds the lock, the intent and the workspaces. For a plain folder it is that folder.
  virtual const Location& desk() const = 0;
  /// Holds the data files and the positions, or gets those of a pending intent. Nothing if there is
  /// no such table yet.
  virtual std::optional<Location> Folder() = 0;
  /// Waits for other runs. The calls that follow see what those have done.
  virtual std::unique_ptr<Claim> Lock() = 0;

  /// The data files, once any pending intent is complete.
  virtual std::vector<OldFile> OldFiles() = 0;
  /// As `PositionStore::Count`.
  virtual uint64_t Count(const Census& census) = 0;

  /// Requires the lock, and that no intent is pending. Throws if files for the canonical partitions
  /// `written` no longer go with the table. Changes nothing.
  virtual Change Plan(const std::set<std::string>& written) = 0;
  /// Follows `Plan`, just before the intent is recorded. Does what can still be called off, and may
  /// add steps. False if there is nothing to record.
  virtual bool Ready(Intent& intent) = 0;
  /// Takes back what `Ready` did, or began, for an intent that will not be recorded.
  virtual void CallOff(const Intent& /*intent*/) {}
  /// Carries out a recorded intent, this run's or a dead one's, and drops the record.
  virtual void Complete(const Intent& intent, const Claim& lock) = 0;
};

}  // namespace wharf
