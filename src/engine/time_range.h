#pragma once

#include <optional>

#include "engine/request.h"
#include "types/calendar.h"
#include "types/time_expression.h"

namespace wharf {

/// The half-open range of `--since` and `--until`.
struct TimeRange {
  std::optional<TimePoint> since;
  std::optional<TimePoint> until;
  TimeZone zone;

  /// Throws `Code::kUsage` for a bound that is no time, or a range that holds none.
  explicit TimeRange(const ExportRequest& request);

  /// The first value of the date type `kind` that is not before `bound`, as a column of one row.
  Column FirstFrom(const TimePoint& bound, Kind kind) const;
};

/// The value at `row` of a column of dates. A day begins at midnight.
inline std::pair<int64_t, int32_t> TimeAt(const Column& dates, size_t row) {
  if (dates.type.kind == Kind::kDate) return {dates.Values<int32_t>()[row] * kSecondsPerDay, 0};
  return {dates.Values<Moment>()[row].seconds, dates.Values<Moment>()[row].nanos};
}

}  // namespace wharf
