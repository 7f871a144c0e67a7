#pragma once

#include <string>
#include <vector>

#include "connectors/sql/database.h"

namespace wharf {

/// The scratch table that holds the rows of the source.
constexpr std::string_view kRowsTable = "_wharf_rows";

/// What a merge does with one row.
enum class Action : uint8_t { kInsert = 1, kUpdate, kDelete, kSkip };

/// Those of `MergeSql::rows`.
std::vector<TargetColumn> MergedColumns(const Database& database, const LoadSpec& spec);

/// The statements of a merge, in SQL that every dialect takes.
///
/// All rows are loaded into `rows`. Those that differ from the target are copied to `changes`, each
/// with its action, and only they touch the target. No statement names a scratch table twice, since
/// MySQL allows a temporary table only once.
class MergeSql {
 public:
  MergeSql(const Database& database, const Recipe& recipe, const LoadSpec& spec,
           const ExportRequest& request);

  const Merge& merge() const { return merge_; }
  const ScratchTable& rows() const { return rows_; }
  const ScratchTable& changes() const { return changes_; }
  /// Keys that count as present although their rows are not in `rows`. Where only changes are
  /// staged, the keys that are gone instead.
  const ScratchTable& keys() const { return keys_; }
  /// The scratch table from which the target is written.
  const std::string& origin() const { return merge_.matches ? changes_.name : rows_.name; }
  std::vector<std::string> CreateScratchTables() const;

  // Queries for row ids in `rows`.
  std::string OutOfScope() const;
  /// Those that match a row of the target which is out of scope; with a delete flag, only deletes.
  std::string ReachingOutOfScope() const;
  /// All but the winner of each key.
  std::string Losers() const;

  /// Counts the keys that several rows have.
  std::string CountRepeatedKeys() const;
  /// Counts the rows whose key equals one of the target's without being identical. Empty if none
  /// can.
  std::string CountRespelledKeys() const;

  /// Moves the ids that `query` gives into `changes`, and then drops those rows from `rows`.
  std::string Mark(const std::string& query) const;
  std::string KeepKeysOfMarked() const;
  std::string DropMarked() const;

  /// Fills `changes`.
  std::string Classify() const;
  std::string CountActions() const;
  /// The ids of the rows in `changes` that are to be inserted or updated.
  std::string Pending() const;
  /// Those rows, as they follow FROM.
  std::string Written() const;
  /// `range` is a condition on `kRowIdColumn`, or empty for all rows.
  std::string Apply(Action action, const std::string& range) const;

  /// Stands for `Classify` and every `Apply`.
  Upsert AtOnce() const;

  /// Queries that count the rows which a cascade through `reference` would change.
  std::vector<std::string> Guards(const Reference& reference) const;
  std::string CountInScope() const;
  std::string CountGoing() const;
  std::string Remove() const;
  /// The same in two steps, for a table that refers to itself: before the changes, and after.
  std::string RemoveUnreferenced() const;
  std::string RemoveAfterChanges() const;

 private:
  std::string HasKeyIn(const std::string& scratch, const std::string& condition) const;
  std::string Going() const;
  std::vector<TargetColumn> Updated() const;
  std::string Differs() const;
  std::vector<TargetColumn> ColumnsNamed(std::span<const std::string> names) const;

  const Database& database_;
  const Merge& merge_;
  const LoadSpec& spec_;
  /// A dry run neither creates the target nor adds columns to it.
  bool dry_run_;
  /// Tasks fill `rows_`.
  bool is_shared_;
  bool keeps_keys_;
  bool has_flag_;
  std::string scope_;
  ScratchTable rows_;
  ScratchTable changes_;
  ScratchTable keys_;
  std::optional<ScratchTable> stand_in_;
  std::string target_;
};

}  // namespace wharf
