#pragma once

// The published limits of push datasets.

#include <chrono>
#include <cstdint>
#include <deque>

namespace wharf::powerbi {

constexpr size_t kMostColumns = 75;
constexpr size_t kMostTables = 75;
constexpr size_t kMostTextUnits = 4000;
constexpr uint64_t kRequestRows = 10'000;
constexpr uint64_t kMostRows = 5'000'000;
constexpr uint64_t kFifoRows = 200'000;

/// Spaces the requests to one dataset so that they keep to its rate limits.
class Pacer {
 public:
  using Time = std::chrono::sys_time<std::chrono::milliseconds>;
  struct Sent {
    Time at;
    uint64_t rows;
  };

  /// `recent` is in order.
  explicit Pacer(std::deque<Sent> recent = {}) : recent_(std::move(recent)) {}

  /// The first time from `now` on at which `rows` may go to a table that has `table_rows`.
  Time Earliest(Time now, uint64_t rows, uint64_t table_rows) const;
  void Note(Sent sent);
  /// Those of the last hour.
  const std::deque<Sent>& recent() const { return recent_; }

  /// How long the limits alone make `requests` with so many `rows` in all take. A table that
  /// `keeps_all` rows grows as they go.
  std::chrono::seconds Forecast(Time now, uint64_t requests, uint64_t rows, uint64_t table_rows,
                                bool keeps_all) const;

 private:
  std::deque<Sent> recent_;
};

}  // namespace wharf::powerbi
