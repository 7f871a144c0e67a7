#include "types/field_type.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/strings.h"
#include "base/units.h"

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
    members.push_back((type.kind == Kind::kStruct ? child.name + ": " : "") + child.type.Name());
  }
  return fmt::format("{}<{}>", name, Join(members, ", "));
}

std::optional<FieldType> NamedType(const std::string& name) {
  static const std::map<std::string, FieldType> kTypes = [] {
    std::map<std::string, FieldType> types;
    const auto add = [&](std::string_view names, const FieldType& type) {
      for (const std::string& alias : Split(names, ' ')) types[alias] = type;
    };
    add("boolean bool", FieldType::Of(Kind::kBoolean));
    add("integer int bigint", FieldType::Integer());
    for (const int bits : {8, 16, 32, 64}) {
      add(SizedName("int", bits), FieldType::Integer(bits));
      add(SizedName("uint", bits), FieldType::Integer(bits, true));
    }
    add("float double float64", FieldType::Float());
    add("float32 real", FieldType::Float(32));
    add("big_integer", FieldType::Decimal(0, 0));
    add("big_decimal decimal numeric", FieldType::FreeDecimal());
    add("date", FieldType::Of(Kind::kDate));
    add("time", FieldType::Clock(Kind::kTime));
    add("timestamp", FieldType::Clock(Kind::kTimestamp));
    add("timestamptz", FieldType::Clock(Kind::kInstant));
    add("string text", FieldType::Of(Kind::kString));
    add("uuid", FieldType::Of(Kind::kUuid));
    add("json", FieldType::Of(Kind::kJson));
    add("binary", FieldType::Of(Kind::kBinary));
    return types;
  }();
  const auto found = kTypes.find(name);
  if (found == kTypes.end()) return std::nullopt;
  return found->second;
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

std::optional<FieldType> ParseFieldType(std::string_view name) {
  const std::string lower = ReplaceAll(LowerAscii(name), " ", "");
  const size_t open = lower.find('(');
  std::optional<FieldType> type = NamedType(lower.substr(0, open));
  if (!type || open == std::string::npos) return type;
  if (!lower.ends_with(')')) return std::nullopt;

  std::vector<int> arguments;
  for (const std::string& text : Split(lower.substr(open + 1, lower.size() - open - 2), ',')) {
    const std::optional<uint64_t> number = ParseCount(text);
    if (!number || *number > 100'000) return std::nullopt;
    arguments.push_back(static_cast<int>(*number));
  }
  if (type->free_scale && arguments.size() <= 2) {
    arguments.resize(2);
    if (arguments[0] == 0 || arguments[1] > arguments[0]) return std::nullopt;
    return FieldType::Decimal(arguments[0], arguments[1]);
  }
  if (!type->IsClock() || arguments.size() != 1 || arguments[0] > 9) return std::nullopt;
  return FieldType::Clock(type->kind, arguments[0]);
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
