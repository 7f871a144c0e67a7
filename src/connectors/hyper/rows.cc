#include "connectors/hyper/rows.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "types/calendar.h"

namespace wharf::hyper {
namespace {

/// Hyper counts Julian days.
constexpr int32_t kEpochDay = 2'440'588;
constexpr int kMostNarrowDigits = 18;
constexpr uint32_t kLengthBytes = 4;

FieldType StoredType(const FieldType& type) {
  if (type.IsClock()) return FieldType::Clock(type.kind);
  if (type.IsNested() || type.kind == Kind::kJson) return FieldType::Of(Kind::kJson);
  switch (type.kind) {
    case Kind::kInteger:
      return FieldType::Integer(std::clamp(type.is_unsigned ? 2 * type.bits : type.bits, 16, 64));
    case Kind::kFloat:
      return FieldType::Float();
    case Kind::kDecimal:
    case Kind::kBigDecimal:
      return type.FitsDecimal() ? FieldType::Decimal(type.precision, type.scale)
                                : FieldType::Of(Kind::kString);
    case Kind::kBoolean:
    case Kind::kDate:
    case Kind::kBinary:
      return FieldType::Of(type.kind);
    default:
      return FieldType::Of(Kind::kString);
  }
}

std::string SqlType(const FieldType& type) {
  switch (type.kind) {
    case Kind::kInteger:
      return type.bits == 16 ? "smallint" : type.bits == 32 ? "integer" : "bigint";
    case Kind::kFloat:
      return "double precision";
    case Kind::kDecimal:
      return fmt::format("numeric({},{})", type.precision, type.scale);
    case Kind::kBinary:
      return "bytea";
    default:
      return type.IsStoredAsText() ? "text" : FieldType::Clock(type.kind).Name();
  }
}

/// 0 where it varies.
uint32_t Width(const FieldType& type) {
  if (type.IsStoredAsText()) return 0;
  if (type.kind == Kind::kInteger) return type.bits / 8;
  if (type.kind == Kind::kDecimal) return type.precision > kMostNarrowDigits ? 16 : 8;
  return type.kind == Kind::kBoolean ? 1 : type.kind == Kind::kDate ? 4 : 8;
}

template <typename Value>
char* Put(char* out, Value value) {
  std::memcpy(out, &value, sizeof value);
  return out + sizeof value;
}

/// Some rows, each with the place at which its next value goes.
struct Tile {
  size_t first_row;
  std::span<char*> cursors;
  const Column& column;
  bool is_nullable;

  template <typename Write>
  void ForEach(Write write) const {
    size_t row = first_row;
    for (char*& cursor : cursors) {
      const bool is_null = column.IsNull(row);
      char* const out = is_nullable ? Put(cursor, is_null) : cursor;
      cursor = is_null ? out : write(out, row);
      ++row;
    }
  }

  template <typename Stored, typename ToWire>
  void Map(ToWire to_wire) const {
    ForEach([&, values = column.Values<Stored>()](char* out, size_t row) {
      return Put(out, to_wire(values[row]));
    });
  }
  template <typename Stored, typename Wire = Stored>
  void Cast() const {
    Map<Stored>([](Stored value) { return static_cast<Wire>(value); });
  }

  void Fill() const {
    const Kind kind = column.type.kind;
    const uint32_t width = Width(column.type);
    if (kind == Kind::kBoolean) return Cast<uint8_t>();
    if (kind == Kind::kFloat) return Cast<double>();
    if (kind == Kind::kInteger)
      return width == 2   ? Cast<int64_t, int16_t>()
             : width == 4 ? Cast<int64_t, int32_t>()
                          : Cast<int64_t>();
    if (kind == Kind::kDecimal) return width == 8 ? Cast<Int128, int64_t>() : Cast<Int128>();
    if (kind == Kind::kDate) return Map<int32_t>([](int32_t days) { return days + kEpochDay; });
    if (column.type.IsClock()) {
      return Map<Moment>(
          [epoch = kind == Kind::kTime ? 0 : kEpochDay * kSecondsPerDay](Moment time) {
            return (time.seconds + epoch) * 1'000'000 + time.nanos / 1000;
          });
    }
    ForEach([&](char* out, size_t row) {
      return std::ranges::copy(column.Text(row),
                               Put(out, static_cast<uint32_t>(column.Length(row))))
          .out;
    });
  }
};

}  // namespace

TargetColumn NewColumn(const Field& field) {
  const FieldType type = StoredType(field.type);
  return {.name = field.name,
          .type = type,
          .native_type = SqlType(type),
          .nullable = field.nullable && !field.is_key};
}

int FormatVersion(std::span<const TargetColumn> columns) {
  return std::ranges::any_of(columns,
                             [](const TargetColumn& column) { return Width(column.type) == 16; })
             ? 3
             : 2;
}

std::unique_ptr<BytesPart> EncodeRows(std::span<const Column> values,
                                      std::span<const TargetColumn> columns) {
  const size_t rows = values.front().size;
  std::vector<uint64_t> starts(rows, std::ranges::count(columns, true, &TargetColumn::nullable));
  for (const Column& column : values) {
    const uint32_t width = Width(column.type);
    for (size_t row = 0; row < rows; ++row)
      starts[row] += column.IsNull(row) ? 0
                     : width != 0       ? width
                                        : kLengthBytes + column.Length(row);
  }
  size_t size = 0;
  for (uint64_t& start : starts) size += std::exchange(start, size);

  Buffer bytes(size);
  bytes.Resize(size);
  std::array<char*, 256> cursors{};
  for (size_t first = 0; first < rows; first += cursors.size()) {
    const std::span tile = std::span(cursors).first(std::min(cursors.size(), rows - first));
    for (size_t i = 0; i < tile.size(); ++i) tile[i] = bytes.data() + starts[first + i];
    for (size_t i = 0; i < values.size(); ++i)
      Tile{first, tile, values[i], columns[i].nullable}.Fill();
  }
  return std::make_unique<BytesPart>(rows, std::move(bytes));
}

size_t DigestRows(std::string_view bytes, std::span<const TargetColumn> columns, Digest& digest) {
  for (size_t start = 0, at = 0;; start = at) {
    for (const TargetColumn& column : columns) {
      if (at >= bytes.size()) return start;
      if (column.nullable && bytes[at++] != 0) continue;
      uint32_t width = Width(column.type);
      if (width == 0) {
        if (at + kLengthBytes > bytes.size()) return start;
        std::memcpy(&width, &bytes[at], kLengthBytes);
        at += kLengthBytes;
      }
      at += width;
    }
    if (at > bytes.size()) return start;
    digest += {1, std::hash<std::string_view>()(bytes.substr(start, at - start))};
  }
}

}  // namespace wharf::hyper
