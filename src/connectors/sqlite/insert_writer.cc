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

InsertWriter::InsertWriter(const Handle& handle, const InsertPlan& plan, const File* file)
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
  if (!handle_.TryToRun(statement)) return false;
  sent_ += rows;
  stored_ += plan_.is_view ? rows : sqlite3_changes64(handle_.get());
  return true;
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
    if (file_ != nullptr) file_->StartWriteback();
    unflushed_bytes_ = 0;
  }
}

uint64_t InsertWriter::Flush() {
  if (plan_.checks_deferred_keys && handle_.BreaksDeferredKey())
    Refuse(std::string(kBrokenKey), std::nullopt);
  sent_ = 0;
  return std::exchange(stored_, 0);
}

void InsertWriter::Refuse(std::string reason, std::optional<uint64_t> row) {
  sent_ = stored_ = 0;
  throw RowRefused(RefusalFrom(std::move(reason), plan_.columns), row);
}

Refusal RefusalFrom(std::string message, std::span<const TargetColumn> columns) {
  // As in "UNIQUE constraint failed: orders.id".
  const auto named = std::ranges::find_if(
      columns, [&](const TargetColumn& column) { return message.ends_with("." + column.name); });
  std::string column = named == columns.end() || message.contains(", ") ? "" : named->name;
  return {std::move(message), std::move(column)};
}

}  // namespace wharf::sqlite
