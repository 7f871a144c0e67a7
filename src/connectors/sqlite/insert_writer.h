#pragma once

#include <string>
#include <vector>

#include "base/file.h"
#include "connectors/sql/database.h"
#include "connectors/sqlite/cells.h"
#include "connectors/sqlite/handle.h"

namespace wharf::sqlite {

struct InsertPlan {
  /// The statement up to its VALUES.
  std::string insert;
  std::vector<TargetColumn> columns;
  /// A trigger can end a statement and keep its earlier rows, so each row needs one of its own.
  bool row_by_row = false;
  /// SQLite does not count what a trigger stores in a view's place.
  bool is_view = false;
  /// A flush fails if it leaves a deferred foreign key broken.
  bool checks_deferred_keys = false;
};

constexpr std::string_view kBrokenKey = "FOREIGN KEY constraint failed";

/// Finds the column in SQLite's message about a constraint.
Refusal RefusalFrom(std::string message, std::span<const TargetColumn> columns);

/// Inserts many rows with each prepared statement.
class InsertWriter : public BulkWriter {
 public:
  /// `file`, if any, is the database's, for the disk to be kept busy while rows are inserted.
  InsertWriter(const Handle& handle, const InsertPlan& plan, const File* file);

  std::unique_ptr<Part> Encode(std::span<const Column> columns) const override;
  void Write(const std::shared_ptr<const Part>& part, size_t begin, size_t end) override;
  uint64_t Flush() override;

 private:
  Statement PrepareFor(size_t rows) const;
  /// False if a constraint refused one of the rows; then none of them is stored.
  bool Insert(sqlite3_stmt* statement, const Cell* cells, size_t rows);
  [[noreturn]] void Refuse(std::string reason, std::optional<uint64_t> row);

  const Handle& handle_;
  const InsertPlan& plan_;
  const File* file_;
  size_t unflushed_bytes_ = 0;
  std::vector<bool> numeric_;
  size_t rows_at_once_;
  Statement single_;
  Statement multiple_{nullptr, sqlite3_finalize};
  // Since the last flush.
  uint64_t sent_ = 0;
  uint64_t stored_ = 0;
};

}  // namespace wharf::sqlite
