#pragma once

// ORC stores dates and local times as the machine that wrote them saw them.

#include "formats/orc/stripe.h"
#include "types/column.h"
#include "types/time_zone.h"

namespace wharf::orc {

/// The day whose name in today's calendar is the one that `day` had in the Julian, before 1582.
int64_t FromJulian(int64_t day);

class WriterClock {
 public:
  /// A stripe that names no zone counts as UTC.
  WriterClock(const Stripe& stripe, bool is_instant);

  /// Takes the values of the two streams. False if they are no time.
  bool Read(int64_t seconds, int64_t nanos, Moment& out);

 private:
  TimeZone zone_;
  int64_t epoch_ = kEpoch;
  /// Java knows a zone's history from 1900 on, and before that applies today's standard time.
  int64_t known_from_ = INT64_MIN;
  int64_t standard_offset_ = 0;
  bool has_julian_dates_;
};

}  // namespace wharf::orc
