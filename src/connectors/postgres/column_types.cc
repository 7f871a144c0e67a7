#include "connectors/postgres/column_types.h"

#include <simdutf.h>

#include <algorithm>
#include <cstring>

#include "base/byte_scan.h"
#include "base/error.h"
#include "base/strings.h"
#include "connectors/postgres/oids.h"

namespace wharf::postgres {
namespace {

constexpr size_t kLongestName = 63;
constexpr int kModifierHeader = 4;
constexpr int kMostDeclaredDigits = 1000;
constexpr int kMostIntegerDigits = 131'072;
constexpr int kMostFractionDigits = 16'383;

constexpr Problem kHasNul{"holds a NUL character, which PostgreSQL's text cannot",
                          "use a bytea column"};

void CheckNoNul(const Column& column, Findings& findings) {
  // One look at the memory that the values span clears nearly every batch.
  uint32_t begin = UINT32_MAX;
  uint32_t end = 0;
  size_t used = 0;
  for (size_t row = 0; row < column.size; ++row) {
    begin = std::min(begin, column.begins[row]);
    end = std::max(end, column.ends[row]);
    used += column.Length(row);
  }
  if (used == 0) return;
  if (end - begin < 16 * used &&
      std::memchr(column.Values<char>() + begin, 0, end - begin) == nullptr)
    return;
  CheckEach(column, findings, [&](size_t row) {
    return FindAny(column.Text(row).data(), column.Length(row), '\0') < column.Length(row)
               ? &kHasNul
               : nullptr;
  });
}

/// The server would cut trailing spaces to fit, and for some types any text, without a word.
ValueCheck CheckLength(size_t most, bool in_bytes) {
  return [=](const Column& column, Findings& findings) {
    CheckNoNul(column, findings);
    CheckEach(column, findings, [&](size_t row) {
      const std::string_view text = column.Text(row);
      const bool fits = text.size() <= most ||
                        (!in_bytes && simdutf::count_utf8(text.data(), text.size()) <= most);
      return fits ? nullptr : &kTooLong;
    });
  };
}

FieldType NumericType(int modifier) {
  FieldType type =
      FieldType::FreeDecimal(kMostIntegerDigits + kMostFractionDigits, kMostFractionDigits);
  if (modifier >= kModifierHeader) {
    const int packed = modifier - kModifierHeader;
    // The scale is a signed number of eleven bits.
    type = FieldType::Decimal(packed >> 16, ((packed & 0x7FF) ^ 0x400) - 0x400);
  }
  type.holds_nan = type.kind == Kind::kBigDecimal;
  return type;
}

struct NativeType {
  std::string name;
  TypeOid oid;
  int modifier = -1;
};

NativeType NativeDecimal(const FieldType& type) {
  if (type.precision - type.scale > kMostIntegerDigits || type.scale > kMostFractionDigits)
    return {"text", kText};
  if (type.free_scale || type.precision == 0 || type.precision > kMostDeclaredDigits)
    return {"numeric", kNumeric};
  return {fmt::format("numeric({},{})", type.precision, type.scale), kNumeric,
          (type.precision << 16 | (type.scale & 0x7FF)) + kModifierHeader};
}

NativeType NativeTypeFor(const FieldType& type) {
  switch (type.kind) {
    case Kind::kBoolean:
      return {"boolean", kBool};
    case Kind::kInteger: {
      const int bits = type.is_unsigned ? 2 * type.bits : type.bits;
      if (bits <= 16) return {"smallint", kInt2};
      return bits == 32 ? NativeType{"integer", kInt4} : NativeType{"bigint", kInt8};
    }
    case Kind::kFloat:
      return type.bits == 32 ? NativeType{"real", kFloat4}
                             : NativeType{"double precision", kFloat8};
    case Kind::kDecimal:
    case Kind::kBigDecimal:
      return NativeDecimal(type);
    case Kind::kDate:
      return {"date", kDate};
    case Kind::kTime:
      return {"time", kTime};
    case Kind::kTimestamp:
      return {"timestamp", kTimestamp};
    case Kind::kInstant:
      return {"timestamptz", kTimestampTz};
    case Kind::kUuid:
      return {"uuid", kUuid};
    case Kind::kBinary:
      return {"bytea", kBytea};
    default:
      return type.kind == Kind::kJson || type.IsNested() ? NativeType{"jsonb", kJsonb}
                                                         : NativeType{"text", kText};
  }
}

std::optional<FieldType> NonTextType(int64_t oid, int modifier) {
  const int digits = modifier < 0 ? 6 : modifier;
  switch (oid) {
    case kBool:
      return FieldType::Of(Kind::kBoolean);
    case kInt2:
      return FieldType::Integer(16);
    case kInt4:
      return FieldType::Integer(32);
    case kInt8:
      return FieldType::Integer();
    case kFloat4:
      return FieldType::Float(32);
    case kFloat8:
      return FieldType::Float();
    case kNumeric:
      return NumericType(modifier);
    case kDate:
      return FieldType::Of(Kind::kDate);
    case kTime:
      return FieldType::Clock(Kind::kTime, digits);
    case kTimestamp:
      return FieldType::Clock(Kind::kTimestamp, digits);
    case kTimestampTz:
      return FieldType::Clock(Kind::kInstant, digits);
    case kUuid:
      return FieldType::Of(Kind::kUuid);
    case kBytea:
      return FieldType::Of(Kind::kBinary);
    default:
      return std::nullopt;
  }
}

}  // namespace

Wire DescribeType(int64_t oid, int modifier, bool is_enum, TargetColumn& column) {
  if (const std::optional<FieldType> type = NonTextType(oid, modifier)) {
    column.type = *type;
    return Wire::kBinary;
  }
  column.type = FieldType::Of(oid == kJson || oid == kJsonb ? Kind::kJson : Kind::kString);
  column.check = CheckNoNul;
  column.respells = oid != kText && oid != kVarchar && oid != kJson && !is_enum;
  switch (oid) {
    case kVarchar:
    case kBpchar:
      if (modifier >= kModifierHeader)
        column.check = CheckLength(modifier - kModifierHeader, false);
      return Wire::kBinary;
    case kName:
    case kChar:
      column.check = CheckLength(oid == kName ? kLongestName : 1, true);
      return Wire::kServerText;
    case kJsonb:
      return Wire::kJsonb;
    default:
      return oid == kText || oid == kJson || is_enum ? Wire::kBinary : Wire::kServerText;
  }
}

TargetColumn NewColumn(const Field& field) {
  CheckNameLength(field.name);
  const NativeType native = NativeTypeFor(field.type);
  TargetColumn column = {
      .name = field.name, .native_type = native.name, .nullable = field.nullable};
  DescribeType(native.oid, native.modifier, false, column);
  return column;
}

Wire WireOfNewColumn(const TargetColumn& column) {
  if (column.native_type == "jsonb") return Wire::kJsonb;
  const bool is_parsed = column.respells && !column.native_type.starts_with("character");
  return is_parsed || column.element != nullptr ? Wire::kServerText : Wire::kBinary;
}

void CheckNameLength(const std::string& name) {
  if (name.size() <= kLongestName) return;
  throw Error(Code::kLimit, "the name {} is longer than the {} bytes that PostgreSQL keeps",
              Quoted(name), kLongestName)
      .Hint("choose a shorter one with --rename or --table");
}

}  // namespace wharf::postgres
