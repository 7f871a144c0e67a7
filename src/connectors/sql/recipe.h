#pragma once

#include <optional>
#include <string>
#include <vector>

#include "connectors/sql/table.h"

namespace wharf {

/// How rows that were loaded into a scratch table get from there into the target.
struct Merge {
  enum class Removal : uint8_t { kNone, kAll, kUnmatched };

  /// Rows are paired with the target's by `key`. Otherwise all are inserted.
  bool matches = false;
  /// A row without a match is inserted, not skipped.
  bool inserts = true;
  Removal removal = Removal::kNone;
  std::vector<std::string> key;
  /// No two rows of the target have one key.
  bool key_is_unique = false;
  /// Of the rows with one key the last wins. Otherwise all but the first are refused.
  bool last_wins = false;
  /// The foreign keys through which nothing may cascade.
  std::vector<Reference> guarded;
  bool refers_to_itself = false;
  std::vector<Reference> own_references;

  /// New rows go in by their ids, however the scratch table holds them.
  bool in_source_order = false;

  /// For the dialect to set: run before a guard's query, and before the target is first read.
  std::string before_guard;
  std::string lock;
  /// For the dialect to set: what follows the verb of an INSERT or UPDATE, and an INSERT's columns.
  std::string verb_suffix;
  std::string insert_suffix;
  /// For the dialect to set: `Database::StreamStage` can stand in for the INSERT of all rows.
  bool streams = false;
  /// For the dialect to set where `CanUpsertAtOnce`, and its `Database::UpsertStatement` does just
  /// what the usual steps would. They follow only if it refuses a row.
  bool upserts_at_once = false;
  /// For the dialect to set: the target is visited in the order of the key.
  bool in_key_order = false;
  /// For the dialect to set where `CanCompareOnClient`, and reading the target costs less than
  /// staging every row: about how many rows it has.
  std::optional<uint64_t> rows_to_compare;
};

/// The tables that the tasks of a cluster fill, as SQL. They are committed, but no reader of the
/// target sees them. The load drops them, or the next run if it dies.
struct SharedStage {
  /// The rows of a merge, or else a new table under a hidden name.
  std::string rows;
  /// Has a row for each share that is in `rows`, whose key lets only one attempt commit.
  std::string shares;
  std::vector<std::string> create;
};

/// The steps of one load. Nothing that they do may show before `Database::Commit`.
struct Recipe {
  /// What becomes of the table and of the rows that it has.
  enum class Shape : uint8_t { kCreate, kKeep, kEmpty };

  Shape shape = Shape::kKeep;
  /// Absent where the rows go straight into the table.
  std::optional<Merge> merge;
  /// For the dialect to set under `LoadSpec::on_cluster`.
  std::optional<SharedStage> stage;
  /// Rows go in under savepoints, so that one which the server refuses can be left out.
  bool isolates = false;

  /// By default: `Database::Definition` for kCreate, ALTER TABLE for added columns, and DELETE for
  /// kEmpty. A dry run leaves these and `after` out.
  std::vector<std::string> before;
  /// The table that takes the rows, as SQL.
  std::string destination;
  std::vector<std::string> after;

  // For the user to read.
  std::string name;
  std::string reason;
  std::string bulk_statement;
  std::vector<std::string> locks;
  std::string caveat;
  std::vector<std::string> notes;
};

}  // namespace wharf
