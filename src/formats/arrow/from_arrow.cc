#include "formats/arrow/from_arrow.h"

#include <arrow/array/array_base.h>
#include <arrow/array/data.h>
#include <arrow/compute/cast.h>
#include <arrow/extension_type.h>
#include <arrow/type.h>
#include <arrow/util/bit_util.h>
#include <arrow/util/decimal.h>
#include <arrow/util/float16.h>
#include <simdutf.h>

#include <algorithm>

#include "formats/arrow/arrow_status.h"
#include "types/calendar.h"
#include "types/kernel.h"
#include "types/render.h"

namespace wharf {
namespace {

using arrow::ArrayData;
using arrow::Type;

int ScaleOf(arrow::TimeUnit::type unit) { return 3 * static_cast<int>(unit); }

FieldType TypeAtDepth(const arrow::DataType& type, bool binary_as_string, int depth) {
  const auto nested = [&](Kind kind, const arrow::FieldVector& members) {
    if (depth == kMaxNesting) {
      throw Error(Code::kLimit, "is nested deeper than the limit of {} levels", kMaxNesting);
    }
    FieldType result = FieldType::Of(kind);
    for (const auto& member : members) {
      result.children.push_back(
          {member->name(), TypeAtDepth(*member->type(), binary_as_string, depth + 1)});
    }
    return result;
  };
  const Type::type id = type.id();
  if (arrow::is_integer(id))
    return FieldType::Integer(type.bit_width(), arrow::is_unsigned_integer(id));
  if (arrow::is_floating(id)) return FieldType::Float(std::max(type.bit_width(), 32));
  if (arrow::is_decimal(id)) {
    const auto& decimal = static_cast<const arrow::DecimalType&>(type);
    return FieldType::Decimal(decimal.precision(), decimal.scale());
  }
  switch (id) {
    case Type::NA:
      return {};
    case Type::BOOL:
      return FieldType::Of(Kind::kBoolean);
    case Type::DURATION:
      return FieldType::Integer();
    case Type::DATE32:
    case Type::DATE64:
      return FieldType::Of(Kind::kDate);
    case Type::TIME32:
    case Type::TIME64:
      return FieldType::Clock(Kind::kTime,
                              ScaleOf(static_cast<const arrow::TimeType&>(type).unit()));
    case Type::TIMESTAMP: {
      const auto& timestamp = static_cast<const arrow::TimestampType&>(type);
      return FieldType::Clock(timestamp.timezone().empty() ? Kind::kTimestamp : Kind::kInstant,
                              ScaleOf(timestamp.unit()));
    }
    case Type::STRING:
    case Type::LARGE_STRING:
    case Type::STRING_VIEW:
      return FieldType::Of(Kind::kString);
    case Type::BINARY:
    case Type::LARGE_BINARY:
    case Type::BINARY_VIEW:
    case Type::FIXED_SIZE_BINARY:
      return FieldType::Of(binary_as_string ? Kind::kString : Kind::kBinary);
    case Type::LIST:
    case Type::LARGE_LIST:
    case Type::LIST_VIEW:
    case Type::LARGE_LIST_VIEW:
    case Type::FIXED_SIZE_LIST:
      return nested(Kind::kList, type.fields());
    case Type::STRUCT:
      return nested(Kind::kStruct, type.fields());
    case Type::MAP:
      return nested(Kind::kMap, type.field(0)->type()->fields());
    case Type::DICTIONARY:
      return TypeAtDepth(*static_cast<const arrow::DictionaryType&>(type).value_type(),
                         binary_as_string, depth);
    case Type::EXTENSION: {
      const auto& extension = static_cast<const arrow::ExtensionType&>(type);
      if (extension.extension_name() == "arrow.uuid") return FieldType::Of(Kind::kUuid);
      if (extension.extension_name() == "arrow.json") return FieldType::Of(Kind::kJson);
      return TypeAtDepth(*extension.storage_type(), binary_as_string, depth);
    }
    default:
      throw Error(Code::kSchemaMismatch, "has the type {}, which cannot be read", type.ToString());
  }
}

/// Writes a byte of 0 or 1 for each bit, flipped if `invert`. May write 7 bytes past them.
void ExpandBits(const uint8_t* bits, int64_t offset, size_t count, bool invert, uint8_t* out) {
  if (offset % 8 != 0) {
    for (size_t i = 0; i < count; ++i)
      out[i] = static_cast<uint8_t>(arrow::bit_util::GetBit(bits, offset + i) != invert);
    return;
  }
  for (size_t i = 0; i < count; i += 8) {
    const uint64_t byte = bits[(offset + i) / 8] ^ (invert ? 0xFF : 0);
    const uint64_t isolated = byte * 0x0101010101010101 & 0x8040201008040201;
    const uint64_t flags = (isolated + 0x7F7F7F7F7F7F7F7F) >> 7 & 0x0101010101010101;
    std::memcpy(out + i, &flags, sizeof flags);
  }
}

template <typename From, typename To, typename Change>
void CopyValues(const ArrayData& array, Column& column, Change change) {
  const auto* from = array.GetValues<From>(1);
  auto* to = column.AllocateValues<To>();
  for (size_t row = 0, rows = column.size; row < rows; ++row) to[row] = change(from[row]);
}

template <typename From, typename To>
void TakeValues(const ArrayData& array, Column& column) {
  if constexpr (std::is_same_v<From, To>) {
    column.values = array.GetValues<From>(1);
  } else {
    CopyValues<From, To>(array, column, [](From value) { return static_cast<To>(value); });
  }
}

template <typename From, int64_t kPerSecond>
void SplitMoments(const ArrayData& array, Column& column) {
  CopyValues<From, Moment>(array, column, [](int64_t value) {
    const int64_t rest = value % kPerSecond;
    return Moment{FloorDivide(value, kPerSecond),
                  static_cast<int32_t>((rest < 0 ? rest + kPerSecond : rest) *
                                       (kNanosPerSecond / kPerSecond))};
  });
}

template <typename From>
void TakeMoments(const ArrayData& array, Column& column) {
  switch (column.type.scale) {
    case 0:
      return SplitMoments<From, 1>(array, column);
    case 3:
      return SplitMoments<From, 1'000>(array, column);
    case 6:
      return SplitMoments<From, 1'000'000>(array, column);
    default:
      return SplitMoments<From, 1'000'000'000>(array, column);
  }
}

void TakeOffsets(const ArrayData& array, Column& column) {
  static constexpr uint32_t kNoRows = 0;
  column.begins = column.size == 0 ? &kNoRows : array.GetValues<uint32_t>(1);
  column.ends = column.size == 0 ? &kNoRows : column.begins + 1;
}

bool IsUtf8(const Column& text) {
  const uint32_t begin = text.begins[0];
  const uint32_t end = text.begins[text.size];
  const char* bytes = text.Values<char>();
  if (simdutf::validate_ascii(bytes + begin, end - begin)) return true;
  // Valid as a whole, the bytes could still be cut inside a character.
  return simdutf::validate_utf8(bytes + begin, end - begin) &&
         std::none_of(text.begins, text.begins + text.size,
                      [&](uint32_t at) { return at < end && (bytes[at] & 0xC0) == 0x80; });
}

void TakeText(const ArrayData& array, Column& column) {
  TakeOffsets(array, column);
  const size_t size = column.begins[column.size];
  if (size - column.begins[0] > kMaxFieldBytes) {
    for (size_t row = 0; row < column.size; ++row) {
      if (column.Length(row) > kMaxFieldBytes)
        throw Error(Code::kLimit, "has a field longer than the limit of 256 MiB");
    }
  }
  const auto& bytes = array.buffers[2];
  if (bytes != nullptr && static_cast<size_t>(bytes->capacity()) >= size + Buffer::kPadding) {
    column.values = bytes->data();
  } else {
    Buffer padded(size);
    if (size > 0) padded.Append({bytes->data_as<char>(), size});
    column.values = column.Own(std::move(padded));
  }
  if (column.type.kind == Kind::kString && !IsUtf8(column)) column.type.kind = Kind::kBinary;
}

Column BigDecimals(const ArrayData& array, const Column& marks) {
  Findings none;
  const auto* values = array.GetValues<uint8_t>(1, array.offset * 32);
  // Arrow may print an exponent; converting the column settles the spelling.
  return MapText(marks, marks.type, none, [&](size_t row, Buffer& out) {
    out.Append(arrow::Decimal256(values + 32 * row).ToString(marks.type.scale));
    return nullptr;
  });
}

Column FromExtension(const ArrayData& array, const FieldType& type) {
  const auto storage = array.Copy();
  storage->type = static_cast<const arrow::ExtensionType&>(*array.type).storage_type();
  Column column = FromArrow(storage);
  if (type.kind == Kind::kJson && column.type.kind == Kind::kString) return column.As(type);
  if (type.kind != Kind::kUuid) return column;
  Findings none;
  return MapText(column, type, none, [&](size_t row, Buffer& out) {
    out.EndAt(WriteUuid(out.Room(kUuidLength), column.Text(row).data()));
    return nullptr;
  });
}

/// The one of several layouts for the same values that is read here. Null if `type` is it.
std::shared_ptr<arrow::DataType> UsualLayout(const arrow::DataType& type,
                                             const FieldType& field_type) {
  switch (type.id()) {
    case Type::DICTIONARY:
      return static_cast<const arrow::DictionaryType&>(type).value_type();
    case Type::LARGE_STRING:
    case Type::STRING_VIEW:
      return arrow::utf8();
    case Type::LARGE_BINARY:
    case Type::BINARY_VIEW:
    case Type::FIXED_SIZE_BINARY:
      return arrow::binary();
    case Type::LARGE_LIST:
    case Type::LIST_VIEW:
    case Type::LARGE_LIST_VIEW:
    case Type::FIXED_SIZE_LIST:
      return arrow::list(type.field(0));
    case Type::DATE64:
      return arrow::date32();
    default:
      break;
  }
  if (!arrow::is_decimal(type.id())) return nullptr;
  const auto usual = field_type.kind == Kind::kDecimal ? arrow::decimal128 : arrow::decimal256;
  auto layout = usual(field_type.precision, field_type.scale);
  return layout->id() == type.id() ? nullptr : layout;
}

void TakeChildren(const ArrayData& parent, Column& column) {
  for (size_t i = 0; i < parent.child_data.size(); ++i) {
    const auto& child = parent.child_data[i];
    const bool aligned = parent.type->id() == Type::STRUCT;
    column.children.push_back(
        FromArrow(aligned ? child->Slice(parent.offset, parent.length) : child));
    column.type.children[i].type = column.children.back().type;
  }
}

}  // namespace

FieldType FromArrowType(const arrow::DataType& type, bool binary_as_string) {
  return TypeAtDepth(type, binary_as_string, 0);
}

Column FromArrow(const std::shared_ptr<ArrayData>& array) {
  const ArrayData& data = *array;
  Column column(FromArrowType(*data.type, false), data.length);
  if (column.type.kind == Kind::kNull) return Column::AllNull(column.type, column.size);
  if (data.type->id() == Type::EXTENSION) return FromExtension(data, column.type);
  if (const auto layout = UsualLayout(*data.type, column.type)) {
    return FromArrow(Unwrap(arrow::compute::Cast(arrow::Datum(array), layout)).array());
  }

  column.owners.push_back(array);
  for (const auto& buffer : data.buffers)
    column.owned_bytes += buffer == nullptr ? 0 : buffer->size();
  if (data.GetNullCount() > 0) {
    auto* nulls = column.Allocate<uint8_t>(column.size);
    ExpandBits(data.buffers[0]->data(), data.offset, column.size, true, nulls);
    column.nulls = nulls;
  }
  switch (data.type->id()) {
    case Type::BOOL:
      ExpandBits(data.GetValues<uint8_t>(1, 0), data.offset, column.size, false,
                 column.AllocateValues<uint8_t>());
      break;
    case Type::INT8:
      TakeValues<int8_t, int64_t>(data, column);
      break;
    case Type::INT16:
      TakeValues<int16_t, int64_t>(data, column);
      break;
    case Type::INT32:
      TakeValues<int32_t, int64_t>(data, column);
      break;
    case Type::INT64:
    case Type::DURATION:
      TakeValues<int64_t, int64_t>(data, column);
      break;
    case Type::UINT8:
      TakeValues<uint8_t, int64_t>(data, column);
      break;
    case Type::UINT16:
      TakeValues<uint16_t, int64_t>(data, column);
      break;
    case Type::UINT32:
      TakeValues<uint32_t, int64_t>(data, column);
      break;
    case Type::UINT64:
      TakeValues<uint64_t, Int128>(data, column);
      break;
    case Type::HALF_FLOAT:
      CopyValues<uint16_t, double>(data, column, [](uint16_t bits) {
        return arrow::util::Float16::FromBits(bits).ToDouble();
      });
      break;
    case Type::FLOAT:
      TakeValues<float, double>(data, column);
      break;
    case Type::DOUBLE:
      TakeValues<double, double>(data, column);
      break;
    case Type::DECIMAL128:
      TakeValues<Int128, Int128>(data, column);
      break;
    case Type::DECIMAL256:
      return BigDecimals(data, column);
    case Type::DATE32:
      TakeValues<int32_t, int32_t>(data, column);
      break;
    case Type::TIME32:
      TakeMoments<int32_t>(data, column);
      break;
    case Type::TIME64:
    case Type::TIMESTAMP:
      TakeMoments<int64_t>(data, column);
      break;
    case Type::STRUCT:
      TakeChildren(data, column);
      break;
    case Type::LIST:
    case Type::MAP:
      TakeOffsets(data, column);
      TakeChildren(data.type->id() == Type::MAP ? *data.child_data[0] : data, column);
      break;
    default:
      TakeText(data, column);
  }
  return column;
}

}  // namespace wharf
