#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>

#include "types/findings.h"

namespace wharf {

/// Joins local times and instants, both in seconds since 1970. It remembers the last offset that it
/// looked up, so each thread works on its own copy.
class TimeZone {
 public:
  /// UTC.
  TimeZone() = default;
  /// Takes an IANA name or an offset such as "+05:30". Throws for any other.
  explicit TimeZone(std::string_view name);

  int64_t ToLocal(int64_t utc) {
    if (utc < begin_ || utc >= end_) LookUp(utc);
    return utc + offset_;
  }

  /// A problem if the zone's clocks skipped or repeated `local`.
  const Problem* ToUtc(int64_t local, int64_t& utc);

  /// When the zone's clocks first showed `local` or a later time.
  int64_t EarliestUtc(int64_t local) const;

 private:
  void LookUp(int64_t utc);

  const std::chrono::time_zone* zone_ = nullptr;
  int64_t offset_ = 0;
  int64_t begin_ = INT64_MIN / 2;  ///< `offset_` holds from here up to `end_`.
  int64_t end_ = INT64_MAX / 2;
};

}  // namespace wharf
