#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>

namespace wharf {

constexpr int64_t kSecondsPerDay = 86'400;
constexpr int32_t kNanosPerSecond = 1'000'000'000;

/// 0001-01-01 and 9999-12-31, in days since 1970.
constexpr int32_t kFirstDay = -719'162;
constexpr int32_t kLastDay = 2'932'896;
/// 1582-10-15. Programs built on Java may count the days before it in the Julian calendar.
constexpr int32_t kFirstGregorianDay = -141'427;

inline constexpr std::array<std::string_view, 12> kMonthNames = {
    "January", "February", "March",     "April",   "May",      "June",
    "July",    "August",   "September", "October", "November", "December"};
inline constexpr std::array<std::string_view, 7> kDayNames = {
    "Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"};

constexpr bool IsCalendarDay(int64_t days) { return days >= kFirstDay && days <= kLastDay; }
constexpr bool IsCalendarSecond(int64_t seconds) {
  return seconds >= kFirstDay * kSecondsPerDay && seconds < (kLastDay + 1) * kSecondsPerDay;
}

constexpr int64_t FloorDivide(int64_t value, int64_t divisor) {
  return value / divisor - static_cast<int64_t>(value % divisor < 0);
}

/// Sets `days` since 1970. False if there is no such day in the years 1 to 9999.
inline bool DaysFromCivil(int year, int month, int day, int32_t& days) {
  if (year < 1 || year > 9999 || month < 1 || month > 12 || day < 1 || day > 31) return false;
  const auto date = std::chrono::year(year) / month / day;
  days = static_cast<int32_t>(std::chrono::sys_days(date).time_since_epoch().count());
  return day <= 28 || date.ok();
}

inline std::chrono::year_month_day CivilFromDays(int32_t days) {
  return std::chrono::sys_days(std::chrono::days(days));
}

}  // namespace wharf
