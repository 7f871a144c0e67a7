#pragma once

#include <optional>
#include <string_view>

#include "types/column.h"
#include "types/time_zone.h"

namespace wharf {

/// A point in time, on a zone's clock or in UTC.
struct TimePoint {
  Moment moment;
  bool is_instant;

  /// The same on the other kind of clock, if `instant` asks for that. A local time that the clocks
  /// skipped or repeated becomes the first instant at which they show it or a later one.
  Moment On(bool instant, TimeZone zone) const;
};

/// Reads a date with an optional time and offset, or NOW() or TODAY() with any durations added or
/// taken away, as in TODAY()-7d+6h. `now` is in seconds since 1970.
std::optional<TimePoint> ParseTimeExpression(std::string_view text, int64_t now, TimeZone zone);

}  // namespace wharf
