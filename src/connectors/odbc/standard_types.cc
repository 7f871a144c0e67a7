#include "connectors/odbc/standard_types.h"

#include <algorithm>

#include "base/error.h"
#include "base/strings.h"
#include "connectors/odbc/value_checks.h"

namespace wharf::odbc {
namespace {

constexpr int kLongestKey = 255;
constexpr int kLongestVarchar = 4000;
constexpr int kTimestampLength = 19;

std::optional<FieldType> NonTextType(const DeclaredType& declared) {
  const bool is_unsigned = LowerAscii(declared.name).contains("unsigned");
  switch (declared.code) {
    case SQL_BIT:
      return FieldType::Of(Kind::kBoolean);
    // Whether a TINYINT has a sign varies, so the server judges it.
    case SQL_TINYINT:
    case SQL_SMALLINT:
      return FieldType::Integer(16, is_unsigned);
    case SQL_INTEGER:
      return FieldType::Integer(32, is_unsigned);
    case SQL_BIGINT:
      return is_unsigned ? FieldType::Decimal(20, 0) : FieldType::Integer();
    case SQL_REAL:
      return FieldType::Float(32);
    case SQL_FLOAT:
    case SQL_DOUBLE:
      return FieldType::Float();
    case SQL_DECIMAL:
    case SQL_NUMERIC:
      return FieldType::Decimal(std::max(declared.size, 1), declared.digits.value_or(0));
    case SQL_TYPE_DATE:
      return FieldType::Of(Kind::kDate);
    // ODBC's time has no fraction.
    case SQL_TYPE_TIME:
      return FieldType::Clock(Kind::kTime, 0);
    case SQL_TYPE_TIMESTAMP:
      return FieldType::Clock(Kind::kTimestamp, std::clamp(declared.digits.value_or(0), 0, 9));
    case SQL_GUID:
      return FieldType::Of(Kind::kUuid);
    default:
      return std::nullopt;
  }
}

/// The codes that can hold `field`, best first. ODBC does not say how to define a timestamp with a
/// given fraction, so times are kept as text.
std::vector<int> CodesFor(const Field& field) {
  switch (field.type.kind) {
    case Kind::kBoolean:
      return {SQL_BIT};
    case Kind::kInteger:
      return {SQL_BIGINT};
    case Kind::kFloat:
      return {SQL_DOUBLE, SQL_FLOAT};
    case Kind::kDecimal:
      return {SQL_DECIMAL, SQL_NUMERIC};
    case Kind::kDate:
      return {SQL_TYPE_DATE};
    case Kind::kBinary:
      return {SQL_LONGVARBINARY, SQL_VARBINARY};
    default:
      return {};
  }
}

TargetColumn Define(const Field& field, const OfferedType& offer, int size, int digits) {
  DeclaredType declared = offer.type;
  if (offer.parameters > 0) {
    declared.size = size;
    declared.digits = digits;
    declared.name +=
        offer.parameters == 1 ? fmt::format("({})", size) : fmt::format("({},{})", size, digits);
  }
  TargetColumn column = {
      .name = field.name, .native_type = declared.name, .nullable = field.nullable};
  DescribeStandardType(declared, column);
  return column;
}

}  // namespace

void DescribeStandardType(const DeclaredType& declared, TargetColumn& column) {
  if (const std::optional<FieldType> type = NonTextType(declared)) {
    column.type = *type;
    if (type->kind == Kind::kFloat) column.check = CheckFinite;
    return;
  }
  const auto is_any_of = [&](std::initializer_list<int> codes) {
    return std::ranges::contains(codes, declared.code);
  };
  const bool is_binary = is_any_of({SQL_BINARY, SQL_VARBINARY, SQL_LONGVARBINARY});
  column.type = FieldType::Of(is_binary ? Kind::kBinary : Kind::kString);
  column.respells = !is_any_of({SQL_VARBINARY, SQL_LONGVARBINARY, SQL_VARCHAR, SQL_WVARCHAR,
                                SQL_LONGVARCHAR, SQL_WLONGVARCHAR});
  std::vector<ValueCheck> checks;
  if (!is_binary) checks.emplace_back(CheckEndsAtItsLength);
  if (declared.size > 0 &&
      is_any_of({SQL_BINARY, SQL_VARBINARY, SQL_CHAR, SQL_VARCHAR, SQL_WCHAR, SQL_WVARCHAR})) {
    checks.push_back(
        CheckAtMost(declared.size, is_binary ? LengthUnit::kByte : LengthUnit::kCharacter));
  }
  column.check = AllOf(std::move(checks));
}

TargetColumn NewStandardColumn(const Field& field, std::span<const OfferedType> offered) {
  std::vector<int> codes = CodesFor(field);
  if (field.type.kind != Kind::kBinary) {
    if (!field.is_key) codes.insert(codes.end(), {SQL_WLONGVARCHAR, SQL_LONGVARCHAR});
    codes.insert(codes.end(), {SQL_WVARCHAR, SQL_VARCHAR});
  }
  for (const int code : codes) {
    // A driver lists its closest type for each code first.
    const auto offer =
        std::ranges::find(offered, code, [](const OfferedType& type) { return type.type.code; });
    if (offer == offered.end()) continue;
    if (code != SQL_DECIMAL && code != SQL_NUMERIC) {
      return Define(field, *offer,
                    std::min(offer->type.size, field.is_key ? kLongestKey : kLongestVarchar), 0);
    }
    const FieldType& type = field.type;
    if (offer->parameters == 2 && type.precision <= offer->type.size &&
        type.scale <= offer->type.digits.value_or(0)) {
      return Define(field, *offer, type.precision, type.scale);
    }
  }
  throw Error(Code::kSchemaMismatch, "the driver offers no type for the {} column {}",
              field.type.Name(), Quoted(field.name))
      .Hint("create the table first");
}

Parameter StandardParameter(const FieldType& type) {
  const auto digits = static_cast<SQLSMALLINT>(type.scale);
  switch (type.kind) {
    case Kind::kBoolean:
      return {SQL_C_BIT, SQL_BIT};
    case Kind::kInteger:
      return {SQL_C_CHAR, SQL_BIGINT};
    case Kind::kFloat:
      return {SQL_C_DOUBLE, SQL_DOUBLE};
    case Kind::kDecimal:
    case Kind::kBigDecimal:
      return {SQL_C_CHAR, SQL_DECIMAL, static_cast<size_t>(type.precision), digits};
    case Kind::kDate:
      return {SQL_C_CHAR, SQL_TYPE_DATE};
    case Kind::kTime:
      return {SQL_C_CHAR, SQL_TYPE_TIME};
    case Kind::kTimestamp:
      return {SQL_C_CHAR, SQL_TYPE_TIMESTAMP,
              static_cast<size_t>(kTimestampLength + (digits > 0 ? digits + 1 : 0)), digits};
    default:
      return Parameter::AsText(type);
  }
}

}  // namespace wharf::odbc
