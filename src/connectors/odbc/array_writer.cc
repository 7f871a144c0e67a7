#include "connectors/odbc/array_writer.h"

#include <algorithm>
#include <cstring>

#include "base/strings.h"

namespace wharf::odbc {
namespace {

constexpr size_t kMostRows = 1024;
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

std::string InsertPlan::Sql() const {
  std::vector<std::string> markers(parameters.size());
  std::ranges::transform(parameters, markers.begin(), &Parameter::marker);
  return fmt::format("{} VALUES ({})", insert, Join(markers, ", "));
}

ArrayWriter::ArrayWriter(Connection& connection, InsertPlan plan)
    : plan_(std::move(plan)),
      arrays_(plan_.parameters.size()),
      statuses_(kMostRows),
      statement_(connection) {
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

void ArrayWriter::Bind(size_t index, const Column& column, size_t begin, size_t rows) {
  Array& array = arrays_[index];
  array.values = std::vector<char>(rows * array.width);
  array.lengths.assign(rows, SQL_NULL_DATA);
  size_t longest = 1;
  for (size_t i = 0; i < rows; ++i) {
    if (column.IsNull(begin + i)) continue;
    const std::string_view value = column.Text(begin + i);
    std::ranges::copy(value, &array.values[i * array.width]);
    array.lengths[i] = static_cast<SQLLEN>(value.size());
    longest = std::max(longest, value.size());
  }
  const Parameter& parameter = plan_.parameters[index];
  const size_t length =
      parameter.c_type == SQL_C_WCHAR ? (longest + 1) / sizeof(SQLWCHAR) : longest;
  statement_.Call([&] {
    return SQLBindParameter(statement_.get(), index + 1, SQL_PARAM_INPUT, parameter.c_type,
                            parameter.sql_type, parameter.size > 0 ? parameter.size : length,
                            parameter.digits, array.values.data(), static_cast<SQLLEN>(array.width),
                            array.lengths.data());
  });
}

void ArrayWriter::Execute(size_t rows) {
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
      const size_t rows = Measure(columns, begin, end);
      for (size_t i = 0; i < columns.size(); ++i) Bind(i, columns[i], begin, rows);
      Execute(rows);
      begin += rows;
    }
  } catch (const RowRefused&) {
    // Drivers differ in which row of an array they blame, so the caller's search finds it.
    SQLFreeStmt(statement_.get(), SQL_CLOSE);
    stored_ = 0;
    throw;
  }
}

uint64_t ArrayWriter::Flush() { return std::exchange(stored_, 0); }

}  // namespace wharf::odbc
