#include "connectors/sqlite/insert_writer.h"

#include <algorithm>

#include "base/strings.h"
#include "connectors/sqlite/column_types.h"

namespace wharf::sqlite {
namespace {

/// More values in a statement save little, and its program would leave the cache.
constexpr size_t kValuesAtOnce = 256;

void Bind(sqlite3_stmt* statement, int index, const Cell& cell) {
  switch (cell.storage) {
    case SQLITE_INTEGER:
      sqlite3_bind_int64(statement, index, cell.integer);
      break;
    case SQLITE_FLOAT:
      sqlite3_bind_double(statement, index, cell.real);
      break;
    case SQLITE_TEXT:
      sqlite3_bind_text(statement, index, cell.bytes, cell.length, SQLITE_STATIC);
      break;
    case SQLITE_BLOB:
      sqlite3_bind_blob(statement, index, cell.bytes, cell.length, SQLITE_STATIC);
      break;
    default:
      sqlite3_bind_null(statement, index);
  }
}

}  // namespace

InsertWriter::InsertWriter(const Handle& handle, const InsertPlan& plan, const File& file)
    : handle_(handle),
      plan_(plan),
      file_(file),
      rows_at_once_(plan.row_by_row ? 1 : kValuesAtOnce / plan.columns.size()),
      single_(PrepareFor(1)) {
  for (const TargetColumn& column : plan.columns)
    numeric_.push_back(HasNumericAffinity(column.native_type));
  if (rows_at_once_ > 1) multiple_ = PrepareFor(rows_at_once_);
}

Statement InsertWriter::PrepareFor(size_t rows) const {
  const std::string row =
      "(" + Join(std::vector<std::string>(plan_.columns.size(), "?"), ",") + ")";
  return handle_.Prepare(plan_.insert + " VALUES " + Join(std::vector(rows, row), ","));
}

std::unique_ptr<Part> InsertWriter::Encode(std::span<const Column> columns) const {
  return CellsPart::Encode(columns, numeric_);
}

bool InsertWriter::Insert(sqlite3_stmt* statement, const Cell* cells, size_t rows) {
  const auto count = static_cast<int>(rows * plan_.columns.size());
  for (int i = 0; i < count; ++i) Bind(statement, i + 1, cells[i]);
  sqlite3_step(statement);
  const int status = sqlite3_reset(statement);
  if (status == SQLITE_OK) {
    sent_ += rows;
    stored_ += plan_.is_view ? rows : sqlite3_changes64(handle_.get());
    return true;
  }
  // A trigger may have rolled the whole transaction back.
  const bool goes_on = sqlite3_get_autocommit(handle_.get()) == 0;
  if (goes_on &&
      (status == SQLITE_CONSTRAINT || status == SQLITE_MISMATCH || status == SQLITE_TOOBIG))
    return false;
  throw handle_.LastError();
}

void InsertWriter::Write(const std::shared_ptr<const Part>& part, size_t begin, size_t end) {
  const auto row_at = [&](size_t row) {
    return static_cast<const CellsPart&>(*part).cells() + row * plan_.columns.size();
  };
  while (multiple_ != nullptr && end - begin >= rows_at_once_ &&
         Insert(multiple_.get(), row_at(begin), rows_at_once_))
    begin += rows_at_once_;
  for (; begin < end; ++begin) {
    if (!Insert(single_.get(), row_at(begin), 1)) Refuse(sqlite3_errmsg(handle_.get()), sent_);
  }
  if (end == part->rows()) unflushed_bytes_ += part->bytes();
  if (unflushed_bytes_ >= 32 * kMiB) {
    file_.StartWriteback();
    unflushed_bytes_ = 0;
  }
}

uint64_t InsertWriter::Flush() {
  int broken_keys = 0;
  int most = 0;
  sqlite3_db_status(handle_.get(), SQLITE_DBSTATUS_DEFERRED_FKS, &broken_keys, &most, 0);
  if (broken_keys != 0 && plan_.checks_deferred_keys)
    Refuse("FOREIGN KEY constraint failed", std::nullopt);
  sent_ = 0;
  return std::exchange(stored_, 0);
}

void InsertWriter::Refuse(std::string reason, std::optional<uint64_t> row) {
  sent_ = stored_ = 0;
  // As in "UNIQUE constraint failed: orders.id".
  const auto named = std::ranges::find_if(plan_.columns, [&](const TargetColumn& column) {
    return reason.ends_with("." + column.name);
  });
  std::string column = named == plan_.columns.end() || reason.contains(", ") ? "" : named->name;
  throw RowRefused({std::move(reason), std::move(column)}, row);
}

}  // namespace wharf::sqlite
