#include "connectors/files/packed_rows.h"

#include <array>
#include <cstring>

namespace wharf {
namespace {

// A value is its NULL mark and, unless that is set: its fixed bytes, or a length and that much
// text, or a count and that many elements, or its members.

constexpr size_t kWidest = 16;
static_assert(sizeof(Moment) == kWidest && sizeof(Int128) == kWidest);

/// 0 for a kind whose values have no fixed size.
constexpr size_t WidthOf(Kind kind) {
  switch (kind) {
    case Kind::kBoolean:
      return 1;
    case Kind::kDate:
      return 4;
    case Kind::kInteger:
    case Kind::kFloat:
      return 8;
    case Kind::kDecimal:
    case Kind::kTime:
    case Kind::kTimestamp:
    case Kind::kInstant:
      return kWidest;
    default:
      return 0;
  }
}

template <typename T>
void Put(T value, Buffer& out) {
  out.Append({reinterpret_cast<const char*>(&value), sizeof value});
}

template <typename T>
T Take(const char*& at) {
  T value;
  std::memcpy(&value, std::exchange(at, at + sizeof value), sizeof value);
  return value;
}

void Pack(const Column& column, size_t row, Buffer& out) {
  const Kind kind = column.type.kind;
  const bool is_null = column.IsNull(row) || kind == Kind::kNull;
  out.Append(static_cast<char>(is_null));
  if (is_null) return;
  const char* values = column.Values<char>();
  switch (WidthOf(kind)) {
    case 1:
      return out.Append(values[row]);
    case 4:
      return out.Append({values + 4 * row, 4});
    case 8:
      return out.Append({values + 8 * row, 8});
    case kWidest:
      return out.Append({values + kWidest * row, kWidest});
    default:
      break;
  }
  if (kind == Kind::kStruct) return PackRow(column.children, row, out);
  const size_t length = column.Length(row);
  Put(static_cast<uint32_t>(length), out);
  if (!column.type.IsNested())
    return out.EndAt(CopyPadded(out.Room(length), values + column.begins[row], length));
  for (size_t element = column.begins[row]; element < column.ends[row]; ++element)
    PackRow(column.children, element, out);
}

class Unpacker {
 public:
  Unpacker(const FieldType& type, const char* packed)
      : type_(type), width_(WidthOf(type.kind)), packed_(packed) {
    for (const Field& child : type.children) children_.emplace_back(child.type, packed);
  }

  void Unpack(const char*& at) {
    if (Take<char>(at) != 0) return AddNull();
    nulls_.Append('\0');
    if (width_ != 0) return AddValue(std::exchange(at, at + width_));
    if (type_.kind == Kind::kStruct) {
      for (Unpacker& child : children_) child.Unpack(at);
      return;
    }
    const auto length = Take<uint32_t>(at);
    if (!type_.IsNested()) return AddRange(std::exchange(at, at + length) - packed_, length);
    AddRange(children_.front().nulls_.size(), length);
    for (uint32_t element = 0; element < length; ++element) {
      for (Unpacker& child : children_) child.Unpack(at);
    }
  }

  Column Finish(const Column& text) {
    Column column(type_, nulls_.size());
    if (nulls_.view().contains('\1'))
      column.nulls = reinterpret_cast<const uint8_t*>(column.Own(std::move(nulls_)));
    if (width_ != 0) {
      column.values = column.Own(std::move(values_));
    } else if (type_.kind != Kind::kStruct && type_.kind != Kind::kNull) {
      column.begins = reinterpret_cast<const uint32_t*>(column.Own(std::move(values_)));
      column.ends = reinterpret_cast<const uint32_t*>(column.Own(std::move(ends_)));
      column.values = packed_;
      column.owners.append_range(text.owners);
    }
    for (Unpacker& child : children_) column.children.push_back(child.Finish(text));
    return column;
  }

 private:
  void AddNull() {
    static constexpr std::array<char, kWidest> kZeros{};
    nulls_.Append('\1');
    if (width_ != 0) return AddValue(kZeros.data());
    if (type_.kind != Kind::kStruct) return AddRange(0, 0);
    for (Unpacker& child : children_) child.AddNull();
  }

  /// Both sides are padded, and a fixed size makes the copy one instruction.
  void AddValue(const char* value) {
    char* to = values_.Room(width_);
    std::memcpy(to, value, kWidest);
    values_.EndAt(to + width_);
  }

  void AddRange(size_t begin, size_t length) {
    Put(static_cast<uint32_t>(begin), values_);
    Put(static_cast<uint32_t>(begin + length), ends_);
  }

  const FieldType& type_;
  size_t width_;
  const char* packed_;
  Buffer nulls_;
  /// Or the beginnings of ranges.
  Buffer values_;
  Buffer ends_;
  std::vector<Unpacker> children_;
};

}  // namespace

void PackRow(std::span<const Column> columns, size_t row, Buffer& out) {
  for (const Column& column : columns) Pack(column, row, out);
}

std::vector<Column> UnpackRows(Buffer packed, std::span<const TargetColumn> columns) {
  const size_t size = packed.size();
  Column text;
  const char* const begin = text.Own(std::move(packed));
  std::vector<Unpacker> unpackers;
  unpackers.reserve(columns.size());
  for (const TargetColumn& column : columns) unpackers.emplace_back(column.type, begin);
  for (const char* at = begin; at < begin + size;) {
    for (Unpacker& unpacker : unpackers) unpacker.Unpack(at);
  }
  std::vector<Column> values;
  values.reserve(columns.size());
  for (Unpacker& unpacker : unpackers) values.push_back(unpacker.Finish(text));
  return values;
}

}  // namespace wharf
