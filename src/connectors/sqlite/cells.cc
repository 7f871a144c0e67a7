#include "connectors/sqlite/cells.h"

#include <sqlite3.h>

#include <charconv>

#include "connectors/sqlite/column_types.h"
#include "types/digits.h"
#include "types/render.h"

namespace wharf::sqlite {
namespace {

Cell Integer(int64_t value) { return {.integer = value, .storage = SQLITE_INTEGER}; }
Cell Real(double value) { return {.real = value, .storage = SQLITE_FLOAT}; }

Cell NumberFromText(std::string_view decimal) {
  if (const std::optional<int64_t> whole = AsInteger(decimal)) return Integer(*whole);
  double value = 0;
  std::from_chars(decimal.begin(), decimal.end(), value);
  return Real(value);
}

/// Fills every `stride`th cell from `out` on. Returns the column that they point into, if any.
Column FillCells(const Column& column, bool numeric, Cell* out, size_t stride) {
  const auto fill = [&](auto cell_at) {
    for (size_t row = 0; row < column.size; ++row) {
      out[row * stride] = column.IsNull(row) ? Cell{.storage = SQLITE_NULL} : cell_at(row);
    }
    return Column();
  };
  const FieldType& type = column.type;
  if (type.kind == Kind::kBoolean)
    return fill([&](size_t row) { return Integer(column.Values<uint8_t>()[row]); });
  if (type.kind == Kind::kInteger)
    return fill([&](size_t row) { return Integer(column.Values<int64_t>()[row]); });
  if (type.kind == Kind::kFloat)
    return fill([&](size_t row) { return Real(column.Values<double>()[row]); });
  if (type.kind == Kind::kDecimal && numeric && type.precision <= 15) {
    // Both numbers are exact as doubles, so their quotient is the nearest double to the value.
    return fill([&, unit = static_cast<double>(PowerOfTen(type.scale))](size_t row) {
      return Real(static_cast<double>(static_cast<int64_t>(column.Values<Int128>()[row])) / unit);
    });
  }
  Column text = type.kind == Kind::kBinary ? column : Render(column);
  if (type.IsNumber() && numeric)
    return fill([&](size_t row) { return NumberFromText(text.Text(row)); });
  fill([&, storage = type.kind == Kind::kBinary ? SQLITE_BLOB : SQLITE_TEXT](size_t row) {
    return Cell{.bytes = text.Text(row).data(),
                .length = static_cast<int>(text.Length(row)),
                .storage = storage};
  });
  return text;
}

}  // namespace

std::unique_ptr<CellsPart> CellsPart::Encode(std::span<const Column> columns,
                                             const std::vector<bool>& numeric) {
  const size_t rows = columns.front().size;
  Buffer cells(rows * columns.size() * sizeof(Cell));
  size_t bytes = cells.capacity();
  std::vector<Column> texts;
  for (size_t i = 0; i < columns.size(); ++i) {
    texts.push_back(FillCells(columns[i], numeric[i], reinterpret_cast<Cell*>(cells.data()) + i,
                              columns.size()));
    bytes += texts.back().Bytes();
  }
  return std::make_unique<CellsPart>(rows, bytes, std::move(cells), std::move(texts));
}

}  // namespace wharf::sqlite
