#pragma once

#include <optional>
#include <string>
#include <vector>

#include "connectors/storage/storage.h"

namespace wharf {

constexpr const char* kIntentName = "_wharf-intent";

/// What a run is about to do to a folder. Once it is recorded, the change counts as made:
/// each step can be repeated, and whoever holds the desk's lock next completes it.
///
/// The record and the staged files are on a desk, which may be the folder itself. Their paths are
/// relative to that, and all others to the folder.
struct Intent {
  /// A staged file and where it goes, in place of any file there. It need not be data: a hidden
  /// one, such as the position of an incremental export, is published with the rows in this way.
  struct Addition {
    std::string staged;
    std::string path;
  };

  /// The folder that holds the staged files.
  std::string workspace;
  /// For an append: stands for its source and its count of rows, by which a rerun is first known.
  std::string origin;
  std::vector<Addition> additions;
  std::vector<std::string> removals;
  /// What a catalog must be told of the files. Only the publisher that wrote them knows their form.
  std::vector<std::string> steps;

  /// The one that is recorded, if any.
  static std::optional<Intent> Read(const Location& desk);

  /// Makes the folders that it changes, so that what is bound to fail does so before the record.
  void PrepareFolders(const Location& folder) const;
  /// Undoes that.
  void RemoveEmptyFolders(const Location& folder) const;
  /// Requires synced files. `Code::kOutcomeUnknown` means that it may have been recorded.
  void Record(const Location& desk) const;

  // These complete it, in this order, and look at no stop request.

  void AddFiles(const Location& desk, const Location& folder, const Claim& lock) const;
  void RemoveFiles(const Location& folder, const Claim& lock) const;
  static void DropRecord(const Location& desk, const Claim& lock);
};

}  // namespace wharf
