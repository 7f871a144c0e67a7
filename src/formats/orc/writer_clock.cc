#include "formats/orc/writer_clock.h"

#include <algorithm>

#include "base/strings.h"
#include "types/calendar.h"

namespace wharf::orc {
namespace {

/// Takes the names that Java gives to zones.
TimeZone ZoneNamed(std::string_view name) {
  static constexpr auto kShortNames = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"AET", "Australia/Sydney"},
      {"CST", "America/Chicago"},
      {"CTT", "Asia/Shanghai"},
      {"ECT", "Europe/Paris"},
      {"IST", "Asia/Kolkata"},
      {"JST", "Asia/Tokyo"},
      {"PST", "America/Los_Angeles"},
  });
  if (name.empty() || name == "UTC" || name == "GMT" || name == "Etc/UTC") return {};
  for (const auto& [short_name, full_name] : kShortNames) {
    if (name == short_name) return TimeZone(full_name);
  }
  try {
    return TimeZone(name.starts_with("GMT+") || name.starts_with("GMT-") ? name.substr(3) : name);
  } catch (const Error&) {
    throw Error(Code::kInvalidData, "was written in the unknown time zone {}", Quoted(name));
  }
}

}  // namespace

int64_t FromJulian(int64_t day) {
  if (day >= kFirstGregorianDay || day < kFirstDay - 2) return day;
  // The calendars agree in the third century, and part by each leap day that only the Julian has.
  constexpr int64_t kMarchOfYear0 = -719'470;
  const int64_t centuries = (day - kMarchOfYear0) / 36'525;
  return day - (centuries - centuries / 4 - 2);
}

WriterClock::WriterClock(const Stripe& stripe, bool is_instant)
    : zone_(ZoneNamed(is_instant ? "" : stripe.time_zone())),
      has_julian_dates_(stripe.tail().has_julian_dates) {
  zone_.ToUtc(kEpoch, epoch_);
  if (!stripe.tail().is_from_java) return;
  constexpr int64_t kYear1900 = -2'208'988'800;
  constexpr int64_t kJanuary2037 = 2'114'380'800;
  constexpr int64_t kJuly2037 = kJanuary2037 + 181 * kSecondsPerDay;
  known_from_ = kYear1900;
  standard_offset_ =
      std::min(zone_.ToLocal(kJanuary2037) - kJanuary2037, zone_.ToLocal(kJuly2037) - kJuly2037);
}

bool WriterClock::Read(int64_t seconds, int64_t nanos, Moment& out) {
  // The low bits say how many zeros were dropped. Arrow's writer gives negative nanoseconds.
  constexpr std::array<int64_t, 8> kFactors = {1,       100,       1'000,      10'000,
                                               100'000, 1'000'000, 10'000'000, 100'000'000};
  constexpr int64_t kFarOutside = int64_t{1} << 39;
  if (__builtin_mul_overflow(nanos >> 3, kFactors[nanos & 7], &nanos) ||
      nanos <= -kNanosPerSecond || nanos >= kNanosPerSecond || seconds < -kFarOutside ||
      seconds > kFarOutside) {
    return false;
  }
  seconds += epoch_;
  // Writers round the milliseconds since 1970 towards zero.
  if (nanos < 0 || (seconds < 0 && nanos > 999'999)) --seconds;
  seconds = seconds < known_from_ ? seconds + standard_offset_ : zone_.ToLocal(seconds);
  if (has_julian_dates_ && seconds < kFirstGregorianDay * kSecondsPerDay) {
    const int64_t day = FloorDivide(seconds, kSecondsPerDay);
    seconds += (FromJulian(day) - day) * kSecondsPerDay;
  }
  out = {seconds, static_cast<int32_t>(nanos < 0 ? nanos + kNanosPerSecond : nanos)};
  return true;
}

}  // namespace wharf::orc
