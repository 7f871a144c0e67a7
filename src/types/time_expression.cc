#include "types/time_expression.h"

#include "base/units.h"
#include "types/calendar.h"
#include "types/date_text.h"

namespace wharf {

Moment TimePoint::On(bool instant, TimeZone zone) const {
  if (instant == is_instant) return moment;
  return {instant ? zone.EarliestUtc(moment.seconds) : zone.ToLocal(moment.seconds), moment.nanos};
}

std::optional<TimePoint> ParseTimeExpression(std::string_view text, int64_t now, TimeZone zone) {
  if (DateText date; ParseDateTime(text, DateOrder::kUnknown, date)) {
    return TimePoint{{date.days * kSecondsPerDay + date.second_of_day - date.offset, date.nanos},
                     date.has_offset};
  }
  const std::string compact = ReplaceAll(LowerAscii(text), " ", "");
  const bool is_instant = compact.starts_with("now()");
  if (!is_instant && !compact.starts_with("today()")) return std::nullopt;
  // Days are counted on the zone's clock from TODAY(), so that they end at midnight all year.
  int64_t milliseconds =
      1000 * (is_instant ? now : FloorDivide(zone.ToLocal(now), kSecondsPerDay) * kSecondsPerDay);
  for (size_t at = compact.find(')') + 1; at < compact.size();) {
    const size_t end = std::min(compact.find_first_of("+-", at + 1), compact.size());
    const auto duration = ParseDuration(compact.substr(at + 1, end - at - 1));
    // TODAY()-7 is likelier to mean days than seconds.
    if (!duration || IsDigit(compact[end - 1]) || !std::string_view("+-").contains(compact[at]))
      return std::nullopt;
    milliseconds += compact[at] == '-' ? -duration->count() : duration->count();
    if (!IsCalendarSecond(milliseconds / 1000)) return std::nullopt;
    at = end;
  }
  const int64_t seconds = FloorDivide(milliseconds, 1000);
  return TimePoint{{seconds, static_cast<int32_t>(milliseconds - 1000 * seconds) * 1'000'000},
                   is_instant};
}

}  // namespace wharf
