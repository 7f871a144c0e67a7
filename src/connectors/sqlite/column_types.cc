#include "connectors/sqlite/column_types.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/strings.h"
#include "types/number_text.h"
#include "types/render.h"

namespace wharf::sqlite {
namespace {

/// Any decimal of this many digits comes back from a double as it went in.
constexpr int kSafeDigits = 15;

constexpr Problem kNan{"is NaN, which SQLite would store as NULL",
                       "keep it as text with --type COLUMN=string, or pass --on-invalid null"};
constexpr Problem kTooPrecise{"has more digits than SQLite's numbers keep", "use a TEXT column"};
constexpr Problem kLooksNumeric{"would be turned into a number by SQLite",
                                "declare the column as TEXT"};

bool MentionsAny(std::string_view lower, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return lower.contains(word); });
}

bool IsPlainInteger(std::string_view text) {
  int64_t value = 0;
  return std::from_chars(text.begin(), text.end(), value).ec == std::errc() &&
         fmt::format_int(value).c_str() == text;
}

void CheckNotNan(const Column& column, Findings& findings) {
  CheckEach(column, findings, [values = column.Values<double>()](size_t row) {
    return std::isnan(values[row]) ? &kNan : nullptr;
  });
}

void CheckFitsNumber(const Column& column, Findings& findings) {
  const Column text = Render(column);
  Number number;
  CheckEach(text, findings, [&](size_t row) {
    const std::string_view value = text.Text(row);
    const bool fits = value.size() <= kSafeDigits || AsInteger(value) ||
                      (number.Parse(value, {}) && number.SurvivesAsDouble());
    return fits ? nullptr : &kTooPrecise;
  });
}

void CheckStaysText(const Column& column, Findings& findings) {
  CheckEach(column, findings, [&](size_t row) -> const Problem* {
    std::string_view value = column.Text(row);
    if (IsPlainInteger(value)) return nullptr;
    constexpr std::string_view kSpace = " \t\n\v\f\r";
    value = value.substr(0, value.find_last_not_of(kSpace) + 1);
    value.remove_prefix(std::min(value.find_first_not_of(kSpace), value.size()));
    if (value.starts_with('+') || value.starts_with('-')) value.remove_prefix(1);
    double parsed = 0;
    const bool is_number = !value.empty() && (IsDigit(value.front()) || value.front() == '.') &&
                           std::from_chars(value.begin(), value.end(), parsed).ptr == value.end();
    return is_number ? &kLooksNumeric : nullptr;
  });
}

/// The declared types to which SQLite gives no meaning of its own, but people do.
std::optional<FieldType> ConventionalType(const std::string& lower) {
  if (lower.starts_with("bool")) return FieldType::Of(Kind::kBoolean);
  if (lower == "date") return FieldType::Of(Kind::kDate);
  if (lower == "time") return FieldType::Clock(Kind::kTime, 9);
  if (lower.starts_with("timestamp") || lower.starts_with("datetime")) {
    return FieldType::Clock(
        MentionsAny(lower, {"tz", "with time", "offset"}) ? Kind::kInstant : Kind::kTimestamp, 9);
  }
  if (!MentionsAny(lower, {"dec", "num", "money"})) return std::nullopt;
  const size_t open = lower.find('(');
  return open == std::string::npos
             ? FieldType::FreeDecimal()
             : ParseFieldType("decimal" + lower.substr(open)).value_or(FieldType::FreeDecimal());
}

std::string NativeTypeFor(const FieldType& type) {
  switch (type.kind) {
    case Kind::kBoolean:
      return "BOOLEAN";
    case Kind::kInteger:
      return "INTEGER";
    case Kind::kFloat:
      return "REAL";
    case Kind::kDecimal:
      return type.precision <= (type.scale == 0 ? 18 : kSafeDigits)
                 ? fmt::format("DECIMAL({},{})", type.precision, type.scale)
                 : "TEXT";
    case Kind::kDate:
      return "DATE";
    case Kind::kTime:
      return "TIME";
    case Kind::kTimestamp:
      return "TIMESTAMP";
    case Kind::kInstant:
      return "TIMESTAMPTZ";
    case Kind::kBinary:
      return "BLOB";
    default:
      return "TEXT";
  }
}

}  // namespace

std::optional<int64_t> AsInteger(std::string_view decimal) {
  int64_t value = 0;
  const auto [end, error] = std::from_chars(decimal.begin(), decimal.end(), value);
  const bool whole =
      std::string_view(end, decimal.end()).find_first_not_of(".0") == std::string_view::npos;
  return error == std::errc() && whole ? std::optional(value) : std::nullopt;
}

bool HasNumericAffinity(std::string_view declared_type) {
  const std::string lower = LowerAscii(declared_type);
  return lower.contains("int") ||
         !(lower.empty() || lower == "any" || MentionsAny(lower, {"char", "clob", "text", "blob"}));
}

// The order of the tests is that of SQLite's rules for affinity.
void DescribeType(TargetColumn& column, bool table_is_strict) {
  const std::string lower = LowerAscii(column.native_type);
  if (lower.contains("int")) {
    column.type = FieldType::Integer();
  } else if (MentionsAny(lower, {"char", "clob", "text"})) {
    column.type = FieldType::Of(Kind::kString);
  } else if (lower.contains("blob")) {
    column.type = FieldType::Of(Kind::kBinary);
  } else if (lower.empty() || (lower == "any" && table_is_strict)) {
    column.type = {};
  } else if (MentionsAny(lower, {"real", "floa", "doub"})) {
    column.type = FieldType::Float();
    column.check = CheckNotNan;
  } else {
    column.type = ConventionalType(lower).value_or(FieldType::Of(Kind::kString));
    if (column.type.kind == Kind::kString) column.check = CheckStaysText;
    if (column.type.IsNumber() &&
        (column.type.precision == 0 || column.type.precision > kSafeDigits))
      column.check = CheckFitsNumber;
  }
}

TargetColumn NewColumn(const Field& field) {
  TargetColumn column = {
      .name = field.name, .native_type = NativeTypeFor(field.type), .nullable = field.nullable};
  DescribeType(column, false);
  // A long decimal is stored as text, but in its standard spelling.
  if (field.type.IsNumber() && column.native_type == "TEXT") column.type = field.type;
  return column;
}

}  // namespace wharf::sqlite
