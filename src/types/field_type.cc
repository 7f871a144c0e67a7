#include "types/field_type.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/strings.h"

namespace wharf {
namespace {

std::string SizedName(std::string_view name, int bits) { return fmt::format("{}{}", name, bits); }

std::string ClockName(std::string_view name, int scale) {
  return scale == 6 ? std::string(name) : fmt::format("{}({})", name, scale);
}

std::string NestedName(std::string_view name, const FieldType& type) {
  std::vector<std::string> members;
  members.reserve(type.children.size());
  for (const Field& child : type.children) {
    const bool is_plain = !child.name.empty() && Trim(child.name) == child.name &&
                          child.name.find_first_of(":,<>()=\"") == std::string::npos;
    const std::string label = (is_plain ? child.name : Enclose(child.name, '"')) + ": ";
    members.push_back((type.kind == Kind::kStruct ? label : "") + child.type.Name());
  }
  return fmt::format("{}<{}>", name, Join(members, ", "));
}

int IntegerDigits(const FieldType& type) {
  if (type.kind != Kind::kInteger) return type.precision - type.scale;
  return type.bits == 64 ? 19 : 10;
}

FieldType CommonNumber(const FieldType& a, const FieldType& b) {
  if (a.kind == Kind::kInteger && b.kind == Kind::kInteger) {
    if (a.is_unsigned != b.is_unsigned) return FieldType::Integer();
    return FieldType::Integer(std::max(a.bits, b.bits), a.is_unsigned);
  }
  if (a.kind == Kind::kFloat || b.kind == Kind::kFloat) {
    const FieldType& other = a.kind == Kind::kFloat ? b : a;
    if (other.kind == Kind::kFloat || other.kind == Kind::kInteger) return FieldType::Float();
    return FieldType::FreeDecimal();
  }
  const int scale = std::max(a.scale, b.scale);
  return FieldType::Decimal(std::max(IntegerDigits(a), IntegerDigits(b)) + scale, scale);
}

std::optional<FieldType> CommonNested(FieldType a, const FieldType& b) {
  for (size_t i = 0; i < b.children.size(); ++i) {
    const Field& member = b.children[i];
    const auto match = a.kind == Kind::kStruct
                           ? std::ranges::find(a.children, member.name, &Field::name)
                           : a.children.begin() + static_cast<ptrdiff_t>(i);
    if (match == a.children.end()) {
      a.children.push_back(member);
    } else if (const auto common = CommonType(match->type, member.type)) {
      match->type = *common;
    } else {
      return std::nullopt;
    }
  }
  return a;
}

}  // namespace

FieldType FieldType::Of(Kind kind) { return {.kind = kind}; }

FieldType FieldType::Integer(int bits, bool is_unsigned) {
  if (bits == 64 && is_unsigned) {
    return {.kind = Kind::kDecimal, .bits = 64, .is_unsigned = true, .precision = 20};
  }
  return {.kind = Kind::kInteger, .bits = bits, .is_unsigned = is_unsigned};
}

FieldType FieldType::Float(int bits) { return {.kind = Kind::kFloat, .bits = bits}; }

FieldType FieldType::Decimal(int precision, int scale) {
  const bool fits =
      precision >= 1 && precision <= kMaxDecimalDigits && scale >= 0 && scale <= precision;
  return {
      .kind = fits ? Kind::kDecimal : Kind::kBigDecimal, .precision = precision, .scale = scale};
}

FieldType FieldType::FreeDecimal(int precision, int scale) {
  return {.kind = Kind::kBigDecimal, .precision = precision, .scale = scale, .free_scale = true};
}

FieldType FieldType::Clock(Kind kind, int scale) { return {.kind = kind, .scale = scale}; }

bool FieldType::operator==(const FieldType&) const = default;

std::string FieldType::Name() const {
  switch (kind) {
    case Kind::kNull:
      return "null";
    case Kind::kBoolean:
      return "boolean";
    case Kind::kInteger:
      return bits == 64 ? "integer" : SizedName(is_unsigned ? "uint" : "int", bits);
    case Kind::kFloat:
      return bits == 64 ? "float" : SizedName("float", bits);
    case Kind::kDecimal:
    case Kind::kBigDecimal:
      if (is_unsigned) return "uint64";
      if (free_scale || precision == 0) return LowerAscii(Family());
      return fmt::format("decimal({},{})", precision, scale);
    case Kind::kDate:
      return "date";
    case Kind::kTime:
      return ClockName("time", scale);
    case Kind::kTimestamp:
      return ClockName("timestamp", scale);
    case Kind::kInstant:
      return ClockName("timestamptz", scale);
    case Kind::kString:
      return "string";
    case Kind::kUuid:
      return "uuid";
    case Kind::kJson:
      return "json";
    case Kind::kBinary:
      return "binary";
    case Kind::kUntyped:
      return "text";
    case Kind::kList:
      return NestedName("list", *this);
    case Kind::kStruct:
      return NestedName("struct", *this);
    case Kind::kMap:
      break;
  }
  return NestedName("map", *this);
}

std::string_view FieldType::Family() const {
  switch (kind) {
    case Kind::kBoolean:
      return "BOOLEAN";
    case Kind::kInteger:
      return "INTEGER";
    case Kind::kFloat:
      return "FLOAT";
    case Kind::kDecimal:
      return is_unsigned ? "BIG_INTEGER" : "BIG_DECIMAL";
    case Kind::kBigDecimal:
      return scale == 0 && free_scale == (precision != 0) ? "BIG_INTEGER" : "BIG_DECIMAL";
    case Kind::kDate:
    case Kind::kTimestamp:
    case Kind::kInstant:
      return "DATE";
    case Kind::kBinary:
      return "BINARY";
    case Kind::kList:
      return "LIST";
    case Kind::kStruct:
      return "STRUCT";
    case Kind::kMap:
      return "MAP";
    default:
      return "STRING";
  }
}

std::optional<FieldType> CommonType(const FieldType& a, const FieldType& b) {
  if (a == b || b.kind == Kind::kNull) return a;
  if (a.kind == Kind::kNull) return b;
  if (a.IsNumber() && b.IsNumber()) return CommonNumber(a, b);
  if (a.kind == b.kind && a.IsNested()) return CommonNested(a, b);
  if (a.kind == b.kind) {
    return std::pair(a.scale, a.free_scale) >= std::pair(b.scale, b.free_scale) ? a : b;
  }
  const auto [low, high] = std::minmax(a.kind, b.kind);
  if (low == Kind::kDate && high == Kind::kTimestamp) return a.kind == high ? a : b;
  if (low == Kind::kString && high == Kind::kBinary) return FieldType::Of(high);
  if (low == Kind::kString && high <= Kind::kUntyped) return FieldType::Of(low);
  if (high == Kind::kUntyped) return a.kind == low ? a : b;
  return std::nullopt;
}

}  // namespace wharf
