#include "connectors/odbc/array_writer.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/strings.h"

namespace wharf::odbc {
namespace {

constexpr size_t kMostRows = 1024;
constexpr size_t kMostListedValues = 1024;
/// Every value takes the room of its column's longest, so long ones make for short arrays.
constexpr size_t kMostBytes = 4 * kMiB;

struct ParameterPart : Part {
  std::vector<Column> columns;

  ParameterPart(size_t rows, size_t bytes, std::vector<Column> encoded)
      : Part(rows, bytes), columns(std::move(encoded)) {}
};

/// Aligned for any C type, with room for a terminator that a driver may look for.
size_t WidthFor(const Column& column, size_t row, const Parameter& parameter) {
  if (parameter.c_type == SQL_C_DOUBLE) return sizeof(double);
  return ((column.IsNull(row) ? 0 : column.Length(row)) + sizeof(SQLWCHAR) + 7) / 8 * 8;
}

}  // namespace

std::string InsertPlan::Sql(size_t rows) const {
  std::vector<std::string> markers(parameters.size());
  std::ranges::transform(parameters, markers.begin(), &Parameter::marker);
  return fmt::format("{} VALUES ({})", insert,
                     Join(std::vector(rows, Join(markers, ", ")), "), ("));
}

ArrayWriter::ArrayWriter(Connection& connection, InsertPlan plan)
    : connection_(connection),
      plan_(std::move(plan)),
      arrays_(plan_.parameters.size()),
      statuses_(kMostRows),
      statement_(connection) {
  if (plan_.lists_rows) {
    most_rows_ = std::bit_floor(std::max<size_t>(kMostListedValues / arrays_.size(), 1));
    return;
  }
  // A driver without arrays fails one of these, or changes the value with a warning.
  if (SQLSetStmtAttrW(statement_.get(), SQL_ATTR_PARAM_STATUS_PTR, statuses_.data(), 0) ==
          SQL_SUCCESS &&
      SQLSetStmtAttrW(statement_.get(), SQL_ATTR_PARAMSET_SIZE, AsAttribute(kMostRows), 0) ==
          SQL_SUCCESS) {
    most_rows_ = kMostRows;
  }
  statement_.Prepare(plan_.Sql());
}

std::unique_ptr<Part> ArrayWriter::Encode(std::span<const Column> columns) const {
  std::vector<Column> encoded;
  size_t bytes = 0;
  for (size_t i = 0; i < columns.size(); ++i) {
    encoded.push_back(plan_.parameters[i].Encode(columns[i]));
    bytes += encoded.back().Bytes();
  }
  return std::make_unique<ParameterPart>(columns.front().size, bytes, std::move(encoded));
}

size_t ArrayWriter::Measure(std::span<const Column> columns, size_t begin, size_t end) {
  for (Array& array : arrays_) array.width = 0;
  const auto width_with = [&](size_t i, size_t row) {
    return std::max(arrays_[i].width, WidthFor(columns[i], row, plan_.parameters[i]));
  };
  size_t rows = 0;
  for (; rows < std::min(most_rows_, end - begin); ++rows) {
    size_t row_bytes = 0;
    for (size_t i = 0; i < columns.size(); ++i)
      row_bytes += width_with(i, begin + rows) + sizeof(SQLLEN);
    if (rows > 0 && row_bytes * (rows + 1) > kMostBytes) break;
    for (size_t i = 0; i < columns.size(); ++i) arrays_[i].width = width_with(i, begin + rows);
  }
  return rows;
}

void ArrayWriter::Fill(Array& array, const Column& column, size_t begin, size_t rows) {
  array.values = std::vector<char>(rows * array.width);
  array.lengths.assign(rows, SQL_NULL_DATA);
  array.longest = 1;
  for (size_t i = 0; i < rows; ++i) {
    if (column.IsNull(begin + i)) continue;
    const std::string_view value = column.Text(begin + i);
    std::ranges::copy(value, &array.values[i * array.width]);
    array.lengths[i] = static_cast<SQLLEN>(value.size());
    array.longest = std::max(array.longest, value.size());
  }
}

void ArrayWriter::Bind(Statement& statement, size_t number, size_t column, size_t row) {
  Array& array = arrays_[column];
  const Parameter& parameter = plan_.parameters[column];
  const size_t length =
      parameter.c_type == SQL_C_WCHAR ? (array.longest + 1) / sizeof(SQLWCHAR) : array.longest;
  statement.Call([&] {
    return SQLBindParameter(statement.get(), number, SQL_PARAM_INPUT, parameter.c_type,
                            parameter.sql_type, parameter.size > 0 ? parameter.size : length,
                            parameter.digits, &array.values[row * array.width],
                            static_cast<SQLLEN>(array.width), &array.lengths[row]);
  });
}

void ArrayWriter::ExecuteList(size_t rows) {
  const auto [entry, is_new] = lists_.try_emplace(rows, connection_);
  Statement& list = entry->second;
  if (is_new) list.Prepare(plan_.Sql(rows));
  for (size_t value = 0; value < rows * arrays_.size(); ++value)
    Bind(list, value + 1, value % arrays_.size(), value / arrays_.size());
  list.Call([&] { return SQLExecute(list.get()); });
  stored_ += std::min<uint64_t>(list.CountAffected().value_or(rows), rows);
}

void ArrayWriter::ExecuteArrays(size_t rows) {
  for (size_t i = 0; i < arrays_.size(); ++i) Bind(statement_, i + 1, i, 0);
  if (most_rows_ > 1) {
    statement_.Call([&] {
      return SQLSetStmtAttrW(statement_.get(), SQL_ATTR_PARAMSET_SIZE, AsAttribute(rows), 0);
    });
  }
  std::ranges::fill(statuses_, SQL_PARAM_SUCCESS);
  statement_.Call([&] { return SQLExecute(statement_.get()); });
  const std::optional<uint64_t> affected = statement_.CountAffected();
  // A driver may report success for an array of which only some rows went in.
  const auto went_in = [](SQLUSMALLINT status) {
    return status != SQL_PARAM_ERROR && status != SQL_PARAM_UNUSED;
  };
  if (!std::ranges::all_of(std::span(statuses_).first(rows), went_in)) {
    throw RowRefused({"the driver gave no reason"}, std::nullopt);
  }
  stored_ += std::min<uint64_t>(affected.value_or(rows), rows);
}

void ArrayWriter::Write(const std::shared_ptr<const Part>& part, size_t begin, size_t end) {
  const std::vector<Column>& columns = static_cast<const ParameterPart&>(*part).columns;
  try {
    while (begin < end) {
      const size_t fitting = Measure(columns, begin, end);
      const size_t rows = plan_.lists_rows ? std::bit_floor(fitting) : fitting;
      for (size_t i = 0; i < columns.size(); ++i) Fill(arrays_[i], columns[i], begin, rows);
      plan_.lists_rows ? ExecuteList(rows) : ExecuteArrays(rows);
      begin += rows;
    }
  } catch (const RowRefused&) {
    // Drivers differ in which row of an array they blame, so the caller's search finds it.
    SQLFreeStmt(statement_.get(), SQL_CLOSE);
    for (auto& [rows, list] : lists_) SQLFreeStmt(list.get(), SQL_CLOSE);
    stored_ = 0;
    throw;
  }
}

uint64_t ArrayWriter::Flush() { return std::exchange(stored_, 0); }

}  // namespace wharf::odbc
