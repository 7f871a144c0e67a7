#include "connectors/odbc/oracle_types.h"

#include <simdutf.h>

#include <algorithm>

#include "base/strings.h"
#include "connectors/odbc/oracle_sql.h"
#include "connectors/odbc/value_checks.h"
#include "types/render.h"

namespace wharf::odbc::oracle {
namespace {

constexpr int kLongestVarchar = 4000;
/// Several of this length fit one index entry.
constexpr int kLongestKey = 1000;
/// A NUMBER is below 1e126, and no smaller than 1e-130.
constexpr int kMostIntegerDigits = 126;
constexpr int kMostFractionDigits = 130;

constexpr Problem kEmpty{"is empty, which Oracle would store as NULL",
                         "pass --on-invalid null to store it so"};
constexpr Problem kNotAscii{"is not ASCII, and the database's character set is not Unicode",
                            "use an NVARCHAR2 or NCLOB column"};
constexpr Problem kTooPrecise{"has more significant digits than the column keeps",
                              "use a text column"};
constexpr Problem kSkippedDay{"is one of the ten days of October 1582 that Oracle's calendar lacks",
                              ""};

void CheckNotEmpty(const Column& column, Findings& findings) {
  CheckEach(column, findings,
            [&](size_t row) { return column.Length(row) == 0 ? &kEmpty : nullptr; });
}

void CheckAscii(const Column& column, Findings& findings) {
  CheckEach(column, findings, [&](size_t row) {
    return simdutf::validate_ascii(column.Text(row).data(), column.Length(row)) ? nullptr
                                                                                : &kNotAscii;
  });
}

void CheckInCalendar(const Column& column, Findings& findings) {
  const Column text = Render(column);
  CheckEach(text, findings, [&](size_t row) {
    return text.Text(row) >= "1582-10-05" && text.Text(row) < "1582-10-15" ? &kSkippedDay : nullptr;
  });
}

ValueCheck CheckSignificantDigits(std::ptrdiff_t most) {
  return [most](const Column& column, Findings& findings) {
    CheckEach(column, findings, [&](size_t row) {
      std::string_view digits = column.Text(row);
      digits = digits.substr(0, digits.find_last_not_of("-0.") + 1);
      digits.remove_prefix(std::min(digits.find_first_not_of("-0."), digits.size()));
      return std::ranges::count_if(digits, IsDigit) > most ? &kTooPrecise : nullptr;
    });
  };
}

void DescribeNumber(const StoredType& stored, TargetColumn& column) {
  if (stored.name == "NUMBER" && stored.scale) {
    const int precision = stored.precision.value_or(kMaxDecimalDigits);
    column.native_type = fmt::format("NUMBER({},{})", precision, *stored.scale);
    column.type = FieldType::Decimal(precision, *stored.scale);
    return;
  }
  // A FLOAT is a NUMBER too, with its precision given in bits.
  const int digits = stored.precision
                         ? std::min(*stored.precision * 30103 / 100'000 + 1, kMaxDecimalDigits)
                         : kMaxDecimalDigits;
  column.type =
      FieldType::FreeDecimal(kMostIntegerDigits + kMostFractionDigits, kMostFractionDigits);
  column.check = CheckSignificantDigits(digits);
  if (stored.precision) column.native_type = fmt::format("FLOAT({})", *stored.precision);
}

void DescribeText(const StoredType& stored, bool is_unicode, TargetColumn& column) {
  const std::string& name = stored.name;
  const bool is_national = name.starts_with('N');
  const bool is_binary = name.ends_with("RAW") || name == "BLOB";
  column.type = FieldType::Of(is_binary ? Kind::kBinary : Kind::kString);
  column.respells = !is_binary && !name.ends_with("VARCHAR2") && !IsLargeObject(name);
  std::vector<ValueCheck> checks = {CheckNotEmpty};
  if (!is_binary) checks.emplace_back(CheckEndsAtItsLength);
  if (!is_binary && !is_unicode && !is_national) checks.emplace_back(CheckAscii);
  if (name.contains("CHAR") || name == "RAW") {
    const bool has_unit = !is_binary && !is_national;
    column.native_type = fmt::format("{}({}{})", name, stored.length,
                                     !has_unit                  ? ""
                                     : stored.counts_characters ? " CHAR"
                                                                : " BYTE");
    checks.push_back(CheckAtMost(stored.length, is_national                ? LengthUnit::kUtf16
                                                : stored.counts_characters ? LengthUnit::kCharacter
                                                                           : LengthUnit::kByte));
  }
  column.check = AllOf(std::move(checks));
}

StoredType NumberFor(const FieldType& type) {
  const bool fits = type.precision > 0 && type.precision <= kMaxDecimalDigits;
  if (!fits) return {"VARCHAR2", kLongestVarchar};
  return type.free_scale
             ? StoredType{"NUMBER"}
             : StoredType{.name = "NUMBER", .precision = type.precision, .scale = type.scale};
}

StoredType StoredTypeFor(const Field& field) {
  const FieldType& type = field.type;
  switch (type.kind) {
    // Before version 23 Oracle has no boolean, and a number would not take the word on a later run.
    case Kind::kBoolean:
      return {"VARCHAR2", 5};
    case Kind::kInteger:
      return {.name = "NUMBER", .precision = 19, .scale = 0};
    case Kind::kFloat:
      return {type.bits == 32 ? "BINARY_FLOAT" : "BINARY_DOUBLE"};
    case Kind::kDecimal:
    case Kind::kBigDecimal:
      return NumberFor(type);
    case Kind::kDate:
      return {"DATE"};
    case Kind::kTime:
      return {"VARCHAR2", 18};
    case Kind::kTimestamp:
    case Kind::kInstant: {
      const int scale = type.scale > 6 ? 9 : 6;
      // A primary key cannot be WITH TIME ZONE.
      const std::string_view zone = type.kind == Kind::kTimestamp ? ""
                                    : field.is_key                ? " WITH LOCAL TIME ZONE"
                                                                  : " WITH TIME ZONE";
      return {.name = fmt::format("TIMESTAMP({}){}", scale, zone), .scale = scale};
    }
    case Kind::kUuid:
      return {"VARCHAR2", kUuidLength};
    case Kind::kBinary:
      return field.is_key ? StoredType{"RAW", kLongestKey} : StoredType{"BLOB"};
    default:
      if (field.is_key) return {"VARCHAR2", kLongestKey};
      return type.kind == Kind::kJson || type.IsNested() ? StoredType{"CLOB"}
                                                         : StoredType{"VARCHAR2", kLongestVarchar};
  }
}

}  // namespace

bool IsLargeObject(std::string_view type_name) { return type_name.ends_with("LOB"); }

void DescribeType(const StoredType& stored, bool is_unicode, TargetColumn& column) {
  const std::string& name = stored.name;
  column.native_type = name;
  if (name == "NUMBER" || name == "FLOAT") {
    DescribeNumber(stored, column);
  } else if (name.starts_with("BINARY_")) {
    column.type = FieldType::Float(name == "BINARY_FLOAT" ? 32 : 64);
  } else if (name == "BOOLEAN") {
    column.type = FieldType::Of(Kind::kBoolean);
  } else if (name == "DATE" || name.starts_with("TIMESTAMP")) {
    // A DATE has a time of day, to the second.
    column.type = FieldType::Clock(name.ends_with("ZONE") ? Kind::kInstant : Kind::kTimestamp,
                                   stored.scale.value_or(0));
    column.check = CheckInCalendar;
  } else {
    DescribeText(stored, is_unicode, column);
  }
}

TargetColumn NewColumn(const Field& field, bool is_unicode) {
  TargetColumn column = {.name = FoldName(field.name), .nullable = field.nullable};
  DescribeType(StoredTypeFor(field), is_unicode, column);
  // These keep their standard spelling, or their narrower range, in a column that would take more.
  const Kind kind = field.type.kind;
  const bool is_short_word = kind == Kind::kBoolean || kind == Kind::kTime;
  if (is_short_word) column.check = nullptr;
  if (kind == Kind::kDecimal || kind == Kind::kBigDecimal) {
    if (!column.type.IsNumber()) column.type = FieldType::FreeDecimal();
  } else if (is_short_word || kind == Kind::kInteger || kind == Kind::kDate ||
             kind == Kind::kUuid) {
    column.type = field.type;
  }
  return column;
}

Parameter ParameterFor(const TargetColumn& column) {
  Parameter parameter = Parameter::AsText(column.type);
  const std::string& type = column.native_type;
  if (type == "BLOB" || type == "LONG RAW") {
    parameter.sql_type = SQL_LONGVARBINARY;
  } else if (IsLargeObject(type) || type == "LONG") {
    parameter.sql_type = SQL_WLONGVARCHAR;
  } else if (type.starts_with("VARCHAR2") || type.starts_with("CHAR")) {
    // As wide text it would pass through the national character set, which holds half as much.
    parameter.sql_type = SQL_VARCHAR;
  } else if (column.type.kind == Kind::kFloat) {
    // As a double, a driver may pass it through NUMBER, which has less range and no NaN.
    parameter.marker = fmt::format("TO_{}(REPLACE(?, 'Infinity', 'INF'))", type);
  } else if (type == "DATE") {
    parameter.marker = fmt::format("TO_DATE(?, '{}')", kSecondsFormat);
  } else if (column.type.kind == Kind::kTimestamp) {
    parameter.marker = fmt::format("TO_TIMESTAMP(?, '{}.FF')", kSecondsFormat);
  } else if (column.type.kind == Kind::kInstant) {
    parameter.marker = fmt::format(
        "FROM_TZ(TO_TIMESTAMP(REPLACE(?, '+00:00', ''), '{}.FF'), '+00:00')", kSecondsFormat);
  }
  return parameter;
}

}  // namespace wharf::odbc::oracle
