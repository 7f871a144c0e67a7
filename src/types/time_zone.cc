#include "types/time_zone.h"

#include <stdexcept>

#include "base/error.h"
#include "base/strings.h"
#include "types/calendar.h"
#include "types/date_text.h"

namespace wharf {

TimeZone::TimeZone(std::string_view name) {
  TextCursor cursor(name);
  if (int32_t offset = 0; ReadOffset(cursor, offset) && cursor.AtEnd()) {
    offset_ = offset;
    return;
  }
  try {
    zone_ = std::chrono::locate_zone(name);
  } catch (const std::runtime_error&) {
    throw Error(Code::kUsage, "{} is not a known time zone", Quoted(name))
        .Hint("give a name such as Europe/Berlin, or an offset such as +05:30");
  }
  begin_ = end_ = 0;
}

void TimeZone::LookUp(int64_t utc) {
  if (zone_ == nullptr) return;
  const auto period = zone_->get_info(std::chrono::sys_seconds(std::chrono::seconds(utc)));
  offset_ = period.offset.count();
  begin_ = period.begin.time_since_epoch().count();
  end_ = period.end.time_since_epoch().count();
}

int64_t TimeZone::EarliestUtc(int64_t local) const {
  if (zone_ == nullptr) return local - offset_;
  return zone_
      ->to_sys(std::chrono::local_seconds(std::chrono::seconds(local)),
               std::chrono::choose::earliest)
      .time_since_epoch()
      .count();
}

const Problem* TimeZone::ToUtc(int64_t local, int64_t& utc) {
  utc = local - offset_;
  // No change of offset has been over a day, so further from one there is only one reading.
  constexpr int64_t kMargin = 2 * kSecondsPerDay;
  if (zone_ == nullptr || (utc - kMargin >= begin_ && utc + kMargin < end_)) return nullptr;
  const auto info = zone_->get_info(std::chrono::local_seconds(std::chrono::seconds(local)));
  if (info.result == std::chrono::local_info::nonexistent) return &kSkippedLocalTime;
  if (info.result == std::chrono::local_info::ambiguous) return &kRepeatedLocalTime;
  utc = local - info.first.offset.count();
  LookUp(utc);
  return nullptr;
}

}  // namespace wharf
