#pragma once

#include "connectors/files/intent.h"
#include "connectors/hive/catalog.h"
#include "connectors/hive/folders.h"
#include "connectors/hive/steps.h"
#include "engine/request.h"

namespace wharf::hive {

/// The hidden folder in which runs stage the files of one table, take turns and record intents. It
/// lies outside the table, whose own folder comes and goes with it.
///
/// While an intent is pending, a notice in the table's folder keeps Wharf from reading that. It
/// also ties the intent to the table: once that is dropped, the intent no longer counts.
class Desk {
 public:
  Desk(Session& session, TableName table, const ExportRequest& request);
  Desk(const Desk&) = delete;
  Desk& operator=(const Desk&) = delete;
  /// Takes back what was done for an intent that was not recorded.
  ~Desk();

  const Location& location() const { return location_; }
  const TableName& name() const { return name_; }
  Folders& folders() { return folders_; }

  /// The table, or the draft that a pending intent will put in its place. Null if there is neither.
  /// The server is asked again after each `Lock` and `Complete`.
  const Definition* Table();
  /// Throws if it cannot be reached.
  Location FolderOf(const Definition& table);

  /// Waits for other runs, and clears what dead ones did short of recording an intent.
  std::unique_ptr<Claim> Lock();

  // These need the lock.

  /// Creates `table` under a name of its own. It is then what `Table` gives.
  const Definition& MakeDraft(const Definition& table);
  /// Comes just before the intent is recorded.
  void PostNotice(const Intent& intent);
  void Complete(const Intent& intent, const Claim& lock);

 private:
  /// The notice in the folder of `Table`, if any.
  std::optional<Intent> Notice();
  bool IsInForce(const Intent& intent);
  bool IsVoid(const Intent& intent);
  void RemoveNotice();
  void DropDraft();
  void TakeName(const Steps& steps);
  /// As all runs spell it.
  std::string Signature() const;

  Session& session_;
  Catalog catalog_;
  TableName name_;
  const ExportRequest& request_;
  Folders folders_;
  Location location_;
  std::optional<Definition> table_;
  bool knows_table_ = false;
  bool has_begun_ = false;
};

}  // namespace wharf::hive
