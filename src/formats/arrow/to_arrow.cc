#include "formats/arrow/to_arrow.h"

#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/extension/json.h>
#include <arrow/extension/uuid.h>
#include <arrow/type.h>
#include <arrow/util/decimal.h>

#include <algorithm>

#include "formats/arrow/arrow_status.h"
#include "formats/stored_values.h"
#include "formats/varint.h"
#include "types/render.h"

namespace wharf {
namespace {

constexpr int kMaxArrowDigits = 76;

/// Lends a `Buffer` to Arrow.
class LentBuffer : public arrow::Buffer {
 public:
  explicit LentBuffer(wharf::Buffer bytes)
      : arrow::Buffer(bytes.view()), bytes_(std::move(bytes)) {}

 private:
  wharf::Buffer bytes_;
};

std::shared_ptr<arrow::Buffer> Lend(Buffer bytes) {
  bytes.Resize(bytes.capacity());
  return std::make_shared<LentBuffer>(std::move(bytes));
}

std::shared_ptr<arrow::Buffer> PackBits(const uint8_t* flags, size_t count, bool invert) {
  Buffer bits((count + 7) / 8);
  AppendBits(flags, count, invert, bits);
  return Lend(std::move(bits));
}

template <typename To, typename ValueAt>
std::shared_ptr<arrow::Buffer> Fill(size_t count, ValueAt value_at) {
  Buffer bytes(count * sizeof(To));
  auto* to = reinterpret_cast<To*>(bytes.data());
  for (size_t row = 0; row < count; ++row) to[row] = static_cast<To>(value_at(row));
  return Lend(std::move(bytes));
}

template <typename From, typename To>
std::shared_ptr<arrow::Buffer> Narrow(const Column& column) {
  return Fill<To>(column.size, [from = column.Values<From>()](size_t row) { return from[row]; });
}

/// Arrow's offsets: adjacent ranges, empty for each NULL.
std::shared_ptr<arrow::Buffer> Offsets(const Column& column) {
  size_t end = 0;
  auto offsets = Fill<int32_t>(column.size + 1, [&](size_t index) {
    if (index > 0 && !column.IsNull(index - 1)) end += column.Length(index - 1);
    return end;
  });
  if (end > INT32_MAX) throw Error(Code::kLimit, "one column of one batch grew past 2 GiB");
  return offsets;
}

std::shared_ptr<arrow::Buffer> AdjacentText(const Column& column, size_t size) {
  Buffer bytes(size);
  AppendAdjacent(column, bytes);
  return Lend(std::move(bytes));
}

std::shared_ptr<arrow::Buffer> FixedWidthValues(const Column& column) {
  const FieldType& type = column.type;
  switch (type.kind) {
    case Kind::kBoolean:
      return PackBits(column.Values<uint8_t>(), column.size, false);
    case Kind::kInteger:
      if (type.bits == 8) return Narrow<int64_t, uint8_t>(column);
      if (type.bits == 16) return Narrow<int64_t, uint16_t>(column);
      return type.bits == 32 ? Narrow<int64_t, uint32_t>(column) : Narrow<int64_t, int64_t>(column);
    case Kind::kFloat:
      return type.bits == 32 ? Narrow<double, float>(column) : Narrow<double, double>(column);
    case Kind::kDecimal:
      return type.is_unsigned ? Narrow<Int128, uint64_t>(column) : Narrow<Int128, Int128>(column);
    case Kind::kBigDecimal:
      return Fill<arrow::Decimal256>(column.size, [&](size_t row) {
        return column.IsNull(row) ? arrow::Decimal256()
                                  : Unwrap(arrow::Decimal256::FromString(column.Text(row)));
      });
    case Kind::kUuid:
      return Fill<UInt128>(column.size, [&](size_t row) {
        UInt128 bytes = 0;
        if (!column.IsNull(row)) ReadUuid(column.Text(row), reinterpret_cast<char*>(&bytes));
        return bytes;
      });
    case Kind::kDate:
      return Narrow<int32_t, int32_t>(column);
    default:
      const Column ticks = ToTicks(column, type.scale);
      return type.kind == Kind::kTime && type.scale == 3 ? Narrow<int64_t, int32_t>(ticks)
                                                         : Narrow<int64_t, int64_t>(ticks);
  }
}

std::shared_ptr<arrow::DataType> IntegerType(const FieldType& type) {
  const auto& types = type.is_unsigned ? arrow::UnsignedIntTypes() : arrow::SignedIntTypes();
  return *std::ranges::find(types, type.bits,
                            [](const auto& candidate) { return candidate->bit_width(); });
}

}  // namespace

FieldType ArrowStorableType(const FieldType& type) {
  if (type.IsClock()) return TickType(type);
  if (type.kind == Kind::kStruct && type.children.empty()) return FieldType::Of(Kind::kJson);
  if (type.kind == Kind::kBigDecimal) {
    // Few programs read more than 38 digits exactly, so those are written only where declared.
    const int most = type.free_scale ? kMaxDecimalDigits : kMaxArrowDigits;
    const bool fits = type.precision > 0 && type.precision <= most && type.scale >= 0 &&
                      type.scale <= type.precision && !type.holds_nan;
    return fits ? FieldType::Decimal(type.precision, type.scale) : FieldType::Of(Kind::kString);
  }
  FieldType storable = type;
  for (Field& child : storable.children) child.type = ArrowStorableType(child.type);
  if (type.kind == Kind::kMap && type.children[0].type.kind == Kind::kNull)
    storable.children[0].type = FieldType::Of(Kind::kString);
  return storable;
}

std::shared_ptr<arrow::DataType> ToArrowType(const FieldType& type) {
  const auto unit = [&] { return static_cast<arrow::TimeUnit::type>(type.scale / 3); };
  arrow::FieldVector members;
  for (const Field& child : type.children)
    members.push_back(arrow::field(child.name, ToArrowType(child.type)));
  switch (type.kind) {
    case Kind::kNull:
      return arrow::null();
    case Kind::kBoolean:
      return arrow::boolean();
    case Kind::kInteger:
      return IntegerType(type);
    case Kind::kFloat:
      return type.bits == 32 ? arrow::float32() : arrow::float64();
    case Kind::kDecimal:
      return type.is_unsigned ? arrow::uint64() : arrow::decimal128(type.precision, type.scale);
    case Kind::kBigDecimal:
      return arrow::decimal256(type.precision, type.scale);
    case Kind::kDate:
      return arrow::date32();
    case Kind::kTime:
      return type.scale == 3 ? arrow::time32(unit()) : arrow::time64(unit());
    case Kind::kTimestamp:
      return arrow::timestamp(unit());
    case Kind::kInstant:
      return arrow::timestamp(unit(), "UTC");
    case Kind::kUuid:
      return arrow::extension::uuid();
    case Kind::kJson:
      return arrow::extension::json();
    case Kind::kBinary:
      return arrow::binary();
    case Kind::kList:
      return arrow::list(members[0]);
    case Kind::kStruct:
      return arrow::struct_(members);
    case Kind::kMap:
      return arrow::map(members[0]->type(), members[1]->type());
    default:
      return arrow::utf8();
  }
}

TargetColumn ArrowColumnFor(const Field& field) {
  const FieldType type = ArrowStorableType(field.type);
  return {.name = field.name,
          .type = type,
          .native_type = type.Name(),
          .nullable = field.nullable,
          .check = CheckTicksAndKeys};
}

std::shared_ptr<arrow::Schema> ToArrowSchema(std::span<const TargetColumn> columns) {
  arrow::FieldVector fields;
  for (const TargetColumn& column : columns) {
    fields.push_back(arrow::field(column.name, ToArrowType(column.type),
                                  column.nullable || column.type.kind == Kind::kNull));
  }
  return arrow::schema(std::move(fields));
}

void AppendBits(const uint8_t* flags, size_t count, bool invert, Buffer& out) {
  char* bits = out.Room((count + 7) / 8);
  for (size_t i = 0; i < count; i += 8) {
    const auto eight = ReadRaw<uint64_t>(reinterpret_cast<const char*>(flags + i));
    const uint64_t packed = (eight & 0x0101010101010101) * 0x0102040810204080 >> 56;
    *bits++ = static_cast<char>(invert ? ~packed : packed);
  }
  if (count % 8 != 0) bits[-1] = static_cast<char>(bits[-1] & ((1 << count % 8) - 1));
  out.EndAt(bits);
}

std::shared_ptr<arrow::ArrayData> ToArrow(const Column& column,
                                          const std::shared_ptr<arrow::DataType>& type) {
  const Kind kind = column.type.kind;
  const auto rows = static_cast<int64_t>(column.size);
  if (kind == Kind::kNull) return arrow::ArrayData::Make(type, rows, {nullptr}, rows);
  // The keys of a map may not even have a bitmap.
  const bool has_nulls =
      column.nulls != nullptr && std::memchr(column.nulls, 1, column.size) != nullptr;
  auto array = arrow::ArrayData::Make(
      type, rows, {has_nulls ? PackBits(column.nulls, column.size, true) : nullptr});
  if (kind == Kind::kStruct) {
    for (int i = 0; i < type->num_fields(); ++i) {
      array->child_data.push_back(ToArrow(column.children[i], type->field(i)->type()));
    }
  } else if (kind == Kind::kList || kind == Kind::kMap) {
    const std::vector<uint32_t> used = column.ElementsInUse();
    Column elements(FieldType::Of(Kind::kStruct), used.size());
    for (const Column& child : column.children) elements.children.push_back(child.Take(used));
    array->buffers.push_back(Offsets(column));
    array->child_data = {
        ToArrow(kind == Kind::kMap ? elements : elements.children[0], type->field(0)->type())};
  } else if (kind == Kind::kString || kind == Kind::kJson || kind == Kind::kBinary) {
    const auto offsets = Offsets(column);
    array->buffers.push_back(offsets);
    array->buffers.push_back(AdjacentText(column, offsets->data_as<int32_t>()[rows]));
  } else {
    array->buffers.push_back(FixedWidthValues(column));
  }
  return array;
}

}  // namespace wharf
