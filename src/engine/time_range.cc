#include "engine/time_range.h"

#include "base/error.h"
#include "base/strings.h"

namespace wharf {

TimeRange::TimeRange(const ExportRequest& request) : zone(request.time_zone) {
  const auto parse = [&](std::string_view option, const std::string& text) {
    const auto bound = ParseTimeExpression(text, request.now, zone);
    if (bound || text.empty()) return bound;
    throw Error(Code::kUsage, "--{} takes a time, not {}", option, Quoted(text))
        .Hint("write 2025-03-01, '2025-03-01 06:00', 'TODAY()-7d' or 'NOW()-2h'");
  };
  since = parse("since", request.since);
  until = parse("until", request.until);
  if (since && until &&
      TimeAt(FirstFrom(*since, Kind::kInstant), 0) >=
          TimeAt(FirstFrom(*until, Kind::kInstant), 0)) {
    throw Error(Code::kUsage, "--until must be after --since")
        .Hint("the range ends just before --until, so one day ends with the next");
  }
}

Column TimeRange::FirstFrom(const TimePoint& bound, Kind kind) const {
  const Moment moment = bound.On(kind == Kind::kInstant, zone);
  Column first(kind == Kind::kDate ? FieldType::Of(kind) : FieldType::Clock(kind, 9), 1);
  if (kind == Kind::kDate) {
    const int64_t last_before = moment.seconds - (moment.nanos == 0 ? 1 : 0);
    *first.AllocateValues<int32_t>() =
        static_cast<int32_t>(FloorDivide(last_before, kSecondsPerDay) + 1);
  } else {
    *first.AllocateValues<Moment>() = moment;
  }
  return first;
}

}  // namespace wharf
