#include "connectors/postgres/copy_encoder.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "base/units.h"
#include "connectors/postgres/arrays.h"
#include "connectors/postgres/big_endian.h"
#include "connectors/postgres/numeric.h"
#include "formats/text/delimited_rows.h"
#include "types/calendar.h"
#include "types/render.h"

namespace wharf::postgres {
namespace {

/// PostgreSQL counts from 2000-01-01.
constexpr int32_t kEpochDay = 10'957;
constexpr uint32_t kLengthBytes = 4;

/// The bytes of each value; 0 where they vary.
uint32_t FixedWidth(const FieldType& type) {
  switch (type.kind) {
    case Kind::kBoolean:
      return 1;
    case Kind::kInteger:
    case Kind::kFloat:
      return type.bits / 8;
    case Kind::kDate:
      return 4;
    case Kind::kUuid:
      return 16;
    default:
      return type.IsClock() ? 8 : 0;
  }
}

void AddSizes(const Column& column, Wire wire, std::span<uint32_t> sizes) {
  const uint32_t width = FixedWidth(column.type);
  const uint32_t version = wire == Wire::kJsonb ? 1 : 0;
  const auto add = [&](auto size_at) {
    if (column.nulls == nullptr) {
      for (size_t row = 0; row < sizes.size(); ++row) sizes[row] += size_at(row);
    } else {
      for (size_t row = 0; row < sizes.size(); ++row)
        sizes[row] += size_at(row) & (column.nulls[row] - 1U);
    }
  };
  if (width != 0) {
    add([=](size_t) { return width; });
  } else {
    add([version, begins = column.begins, ends = column.ends](size_t row) {
      return ends[row] - begins[row] + version;
    });
  }
}

/// A run of rows, each with the place at which its next field goes. Fields are written a column at
/// a time, which needs no dispatch for each value, over few enough rows to stay in the cache.
struct Tile {
  size_t first_row;
  std::span<char*> cursors;

  /// `put(out, row)` writes the length and bytes of a value, and returns their end.
  template <typename Put>
  void Write(const Column& column, Put put) const {
    const uint8_t* const nulls = column.nulls;
    size_t row = first_row;
    for (char*& cursor : cursors) {
      cursor = nulls != nullptr && nulls[row] != 0 ? PutBigEndian(cursor, int32_t{-1})
                                                   : put(cursor, row);
      ++row;
    }
  }

  template <typename Stored, typename ToWire>
  void WriteFixed(const Column& column, ToWire to_wire) const {
    Write(column, [=, values = column.Values<Stored>()](char* out, size_t row) {
      const auto value = to_wire(values[row]);
      return PutBigEndian(PutBigEndian(out, uint32_t{sizeof value}), value);
    });
  }

  template <typename Narrow>
  void WriteIntegers(const Column& column) const {
    WriteFixed<int64_t>(column, [](int64_t value) { return static_cast<Narrow>(value); });
  }
};

/// Exactly `size` bytes, since what follows may be written already.
void CopyExactly(char* to, const char* from, size_t size) {
  if (size >= 8 && size <= 16) {
    std::memcpy(to, from, 8);
    std::memcpy(to + size - 8, from + size - 8, 8);
  } else {
    std::memcpy(to, from, size);
  }
}

void WriteColumn(const Column& column, Wire wire, const Tile& tile) {
  const FieldType& type = column.type;
  switch (type.kind) {
    case Kind::kBoolean:
      return tile.WriteFixed<uint8_t>(column, [](uint8_t value) { return value; });
    case Kind::kInteger:
      if (type.bits == 16) return tile.WriteIntegers<int16_t>(column);
      return type.bits == 32 ? tile.WriteIntegers<int32_t>(column)
                             : tile.WriteIntegers<int64_t>(column);
    case Kind::kFloat:
      if (type.bits == 64)
        return tile.WriteFixed<double>(column,
                                       [](double value) { return std::bit_cast<uint64_t>(value); });
      return tile.WriteFixed<double>(
          column, [](double value) { return std::bit_cast<uint32_t>(static_cast<float>(value)); });
    case Kind::kDate:
      return tile.WriteFixed<int32_t>(column, [](int32_t days) { return days - kEpochDay; });
    case Kind::kTime:
    case Kind::kTimestamp:
    case Kind::kInstant:
      return tile.WriteFixed<Moment>(
          column,
          [epoch = type.kind == Kind::kTime ? 0 : kEpochDay * kSecondsPerDay](Moment value) {
            return (value.seconds - epoch) * 1'000'000 + static_cast<uint32_t>(value.nanos) / 1000;
          });
    case Kind::kUuid:
      return tile.Write(column, [&](char* out, size_t row) {
        out = PutBigEndian(out, uint32_t{16});
        ReadUuid(column.Text(row), out);
        return out + 16;
      });
    default:
      return tile.Write(column,
                        [text = column.Values<char>(), begins = column.begins, ends = column.ends,
                         versioned = wire == Wire::kJsonb](char* out, size_t row) {
                          const uint32_t begin = begins[row];
                          const uint32_t size = ends[row] - begin;
                          out = PutBigEndian(out, versioned ? size + 1 : size);
                          if (versioned) *out++ = 1;
                          CopyExactly(out, text + begin, size);
                          return out + size;
                        });
  }
}

}  // namespace

std::unique_ptr<BytesPart> EncodeBinary(std::span<const Column> columns,
                                        std::span<const Wire> wires) {
  const size_t rows = columns.front().size;
  std::vector<Column> fields;
  std::vector<uint32_t> row_ends(rows, sizeof(int16_t) + kLengthBytes * columns.size());
  for (size_t i = 0; i < columns.size(); ++i) {
    const Kind kind = columns[i].type.kind;
    fields.push_back(kind == Kind::kDecimal || kind == Kind::kBigDecimal
                         ? EncodeNumerics(columns[i])
                         : columns[i]);
    AddSizes(fields.back(), wires[i], row_ends);
  }
  size_t size = 0;
  for (uint32_t& end : row_ends) end = size += end;
  if (size > std::numeric_limits<int32_t>::max())
    throw Error(Code::kLimit, "one batch of rows grew past 2 GiB");

  Buffer bytes(size);
  bytes.Resize(size);
  std::vector<char*> cursors(std::clamp<size_t>(24 * kKiB * rows / size, 64, 512));
  for (size_t first = 0; first < rows; first += cursors.size()) {
    const Tile tile = {first, std::span(cursors).first(std::min(cursors.size(), rows - first))};
    for (size_t i = 0; i < tile.cursors.size(); ++i) {
      char* const start = bytes.data() + (first + i == 0 ? 0 : row_ends[first + i - 1]);
      tile.cursors[i] = PutBigEndian(start, static_cast<int16_t>(fields.size()));
    }
    for (size_t i = 0; i < fields.size(); ++i) WriteColumn(fields[i], wires[i], tile);
  }
  return std::make_unique<BytesPart>(rows, std::move(bytes), std::move(row_ends));
}

std::unique_ptr<BytesPart> EncodeText(std::span<const Column> columns) {
  return JoinRows(columns, '\t', "\\N", [](const Column& column) {
    const Column text = column.type.kind == Kind::kList ? RenderArrays(column) : Render(column);
    return column.type.kind >= Kind::kString ? EscapeWithBackslashes(text) : text;
  });
}

}  // namespace wharf::postgres
