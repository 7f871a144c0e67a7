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

  /// For the dialect to set: run before a guard's query, and before the target is first read.
  std::string before_guard;
  std::string lock;
  /// For the dialect to set: what follows the verb of an INSERT or UPDATE, and an INSERT's columns.
  std::string verb_suffix;
  std::string insert_suffix;
  /// For the dialect to set where `CanCompareOnClient`, and reading the target costs less than
  /// staging every row: about how many rows it has.
  std::optional<uint64_t> rows_to_compare;
};

/// The steps of one load. Nothing that they do may show before `Database::Commit`.
struct Recipe {
  /// What becomes of the table and of the rows that it has.
  enum class Shape : uint8_t { kCreate, kKeep, kEmpty };

  Shape shape = Shape::kKeep;
  /// Absent where the rows go straight into the table.
  std::optional<Merge> merge;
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
