#pragma once

#include <bitset>
#include <chrono>
#include <optional>
#include <string>

namespace wharf {

/// Five fields of cron, in a time zone.
///
/// A time that the zone's clocks skip is due when they jump, and one that they repeat is due the
/// first time. A schedule for every hour just goes on through both.
class Cron {
 public:
  /// Throws `Code::kUsage`, also for one that is never due.
  Cron(const std::string& expression, const std::string& zone);

  /// The first time after `time`.
  std::chrono::sys_seconds Next(std::chrono::sys_seconds time) const;

 private:
  using Values = std::bitset<64>;

  bool IsOn(std::chrono::sys_days day) const;
  /// At or after a time on the local clock.
  std::chrono::sys_seconds NextLocal(std::chrono::sys_seconds from) const;

  Values minutes_;
  Values hours_;
  Values days_;
  Values months_;
  Values weekdays_;
  /// Both fields of days are restricted, and then one of them is enough.
  bool takes_either_day_ = false;
  const std::chrono::time_zone* zone_ = nullptr;
};

}  // namespace wharf
