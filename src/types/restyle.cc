#include "types/restyle.h"

#include <algorithm>

#include "types/calendar.h"
#include "types/convert.h"
#include "types/kernel.h"
#include "types/number_text.h"
#include "types/render.h"

namespace wharf {
namespace {

bool IsDecimal(const FieldType& type) { return type.Family() == "BIG_DECIMAL"; }

Column FormatDates(const Column& dates, const DatePattern& pattern, TimeZone zone,
                   Findings& findings) {
  const bool is_instant = dates.type.kind == Kind::kInstant;
  const Column times =
      Convert(dates, FieldType::Clock(Kind::kTimestamp, 9), {.time_zone = zone}, findings);
  const bool shows_offset = pattern.HasOffset();
  return MapText(times, FieldType::Of(Kind::kString), findings, [&](size_t row, Buffer& out) {
    const Moment local = times.Values<Moment>()[row];
    int64_t utc = is_instant ? dates.Values<Moment>()[row].seconds : local.seconds;
    const Problem* problem = shows_offset && !is_instant ? zone.ToUtc(local.seconds, utc) : nullptr;
    pattern.Format(local, local.seconds - utc, out);
    return problem;
  });
}

Column CountMilliseconds(const Column& dates, const TimeZone& zone, Findings& findings) {
  const Column instants =
      Convert(dates, FieldType::Clock(Kind::kInstant, 9), {.time_zone = zone}, findings);
  return MapValues<int64_t>(instants, FieldType::Integer(), findings,
                            [&](size_t row, int64_t& out) {
                              const Moment instant = instants.Values<Moment>()[row];
                              out = instant.seconds * 1000 + instant.nanos / 1'000'000;
                              return nullptr;
                            });
}

Column RoundDecimals(const Column& decimals, int digits, Findings& findings) {
  const Column text = Render(decimals);
  FieldType type = FieldType::FreeDecimal();
  type.holds_nan = true;
  Number number;
  return MapText(text, type, findings, [&](size_t row, Buffer& out) {
    if (!number.Parse(text.Text(row), {})) return &kNotANumber;
    number.LimitScale(static_cast<int>(digits - number.IntegerDigits()), true);
    number.AppendPlain(0, out);
    return static_cast<const Problem*>(nullptr);
  });
}

}  // namespace

bool Restyle::Changes(const FieldType& type) const {
  if (type.IsDate()) return date_pattern != nullptr || dates_as_milliseconds;
  if (IsDecimal(type))
    return decimal_digits > 0 && (type.precision == 0 || type.precision > decimal_digits);
  return std::ranges::any_of(type.children,
                             [&](const Field& child) { return Changes(child.type); });
}

Column Restyle::Apply(const Column& column, Findings& findings) const {
  if (!Changes(column.type)) return column;
  if (IsDecimal(column.type)) return RoundDecimals(column, decimal_digits, findings);
  if (column.type.kind == Kind::kDate && date_pattern != nullptr && days_without_time)
    return FormatDates(column, date_pattern->DayPart(), time_zone, findings);
  if (column.type.IsDate()) {
    return date_pattern != nullptr ? FormatDates(column, *date_pattern, time_zone, findings)
                                   : CountMilliseconds(column, time_zone, findings);
  }
  Column changed = column;
  const size_t known = findings.invalid.size();
  for (size_t i = 0; i < column.children.size(); ++i) {
    Findings of_child;
    changed.children[i] = Apply(column.children[i], of_child);
    changed.type.children[i].type = changed.children[i].type;
    BlameParents(column, of_child, findings);
  }
  uint8_t* const nulls = changed.CopyNulls();
  for (const Finding& finding : std::span(findings.invalid).subspan(known)) nulls[finding.row] = 1;
  return changed;
}

}  // namespace wharf
