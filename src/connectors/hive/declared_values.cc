#include "connectors/hive/declared_values.h"

#include <algorithm>

#include "base/strings.h"
#include "connectors/hive/value_checks.h"
#include "types/calendar.h"
#include "types/convert.h"

namespace wharf::hive {
namespace {

template <typename Test>
bool AllRows(const Column& column, Test test) {
  for (size_t row = 0; row < column.size; ++row) {
    if (!column.IsNull(row) && !test(row)) return false;
  }
  return true;
}

/// Whether text that Wharf has parsed as `kind` is spelled as every version of Hive takes it.
bool IsPlainlySpelled(std::string_view text, Kind kind) {
  const auto has_only = [&](std::string_view marks) {
    return std::ranges::all_of(text, [&](char c) { return IsDigit(c) || marks.contains(c); });
  };
  const auto starts_with_day = [&] {
    return text.size() >= 10 && text[4] == '-' && text[7] == '-';
  };
  switch (kind) {
    case Kind::kBoolean:
      return EqualsIgnoringAsciiCase(text, "true") || EqualsIgnoringAsciiCase(text, "false");
    case Kind::kInteger:
      return has_only("-");
    case Kind::kFloat:
      return has_only(".-E+e") || text == "NaN" || text == "Infinity" || text == "-Infinity";
    case Kind::kDecimal:
      return has_only(".-");
    case Kind::kDate:
      return text.size() == 10 && starts_with_day();
    case Kind::kTimestamp:
      return text.size() >= 19 && starts_with_day() && text[10] == ' ' && text.rfind('-') == 7 &&
             text.rfind(' ') == 10 && !text.substr(11).starts_with("24") && has_only("-: .");
    default:
      return true;
  }
}

/// Whether a file's type is one that every server takes for the declared one.
bool IsStoredAs(const FieldType& stored, const FieldType& declared, const ReadingRules& rules) {
  if (declared.kind == Kind::kString || declared.kind == Kind::kBinary)
    return stored.kind == Kind::kString || stored.kind == Kind::kBinary;
  if (stored.kind == Kind::kInstant) return declared.kind == Kind::kTimestamp && rules.is_in_utc;
  if (stored.kind != declared.kind || stored.is_unsigned) return false;
  if (stored.kind == Kind::kTimestamp) return rules.states_calendar || rules.is_in_utc;
  if (stored.kind == Kind::kFloat) return stored.bits == declared.bits;
  return stored.kind != Kind::kDecimal || stored.scale == declared.scale;
}

/// Programs differ on the calendar before October 1582, and on the clocks before 1900.
bool HasUndisputedDates(const Column& dates, bool is_text) {
  constexpr int32_t kFirstDayOf1900 = -25'567;
  constexpr int32_t kSkippedDays = 10;
  const bool has_days = dates.type.kind == Kind::kDate;
  return AllRows(dates, [&](size_t row) {
    const int64_t day = has_days ? dates.Values<int32_t>()[row]
                                 : FloorDivide(dates.Values<Moment>()[row].seconds, kSecondsPerDay);
    if (is_text) return day >= kFirstGregorianDay || day < kFirstGregorianDay - kSkippedDays;
    return day >= (has_days ? kFirstGregorianDay : kFirstDayOf1900);
  });
}

std::optional<Column> LeafAsDeclared(const Column& values, const ColumnType& type,
                                     const ReadingRules& rules) {
  const FieldType declared = type.Field(rules.second_digits);
  const bool is_text = values.type.kind == Kind::kUntyped;
  if (!is_text && !IsStoredAs(values.type, declared, rules)) return std::nullopt;
  Findings findings;
  Column converted = Convert(values, declared, {}, findings);
  if (!type.sizes.empty() && declared.kind == Kind::kString)
    CheckLength(converted, type.sizes.front(), findings);
  const bool is_certain =
      findings.invalid.empty() &&
      (!is_text || declared.IsStoredAsText() ||
       AllRows(converted,
               [&](size_t row) { return IsPlainlySpelled(values.Text(row), declared.kind); })) &&
      (!declared.IsDate() || (rules.states_calendar && !is_text) ||
       HasUndisputedDates(converted, is_text));
  return is_certain ? std::optional(std::move(converted)) : std::nullopt;
}

}  // namespace

std::optional<Column> AsDeclared(const Column& values, const ColumnType& type,
                                 const ReadingRules& rules) {
  if (values.type.kind == Kind::kNull)
    return Column::AllNull(type.Field(rules.second_digits), values.size);
  if (type.children.empty()) return LeafAsDeclared(values, type, rules);
  const FieldType declared = type.Field(rules.second_digits);
  if (values.type.kind != declared.kind) return std::nullopt;
  Column nested = values.As(declared);
  nested.children.clear();
  for (size_t i = 0; i < type.children.size(); ++i) {
    const Schema& stored = values.type.children;
    // Some formats find the members of a struct by position, and others by name and its case.
    if (i == stored.size() ||
        (declared.kind == Kind::kStruct && stored[i].name != type.children[i].member))
      return std::nullopt;
    std::optional<Column> child = AsDeclared(values.children[i], type.children[i], rules);
    if (!child) return std::nullopt;
    nested.children.push_back(std::move(*child));
  }
  return nested;
}

}  // namespace wharf::hive
