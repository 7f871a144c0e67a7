#include "connectors/powerbi/limits.h"

#include <algorithm>
#include <ranges>

namespace wharf::powerbi {
namespace {

using namespace std::chrono_literals;

constexpr uint64_t kRowsAnHour = 1'000'000;
/// A minute, or an hour once the table is large.
constexpr size_t kRequestsInPeriod = 120;
constexpr uint64_t kLargeTableRows = 250'000;

}  // namespace

Pacer::Time Pacer::Earliest(Time now, uint64_t rows, uint64_t table_rows) const {
  if (recent_.size() >= kRequestsInPeriod)
    now = std::max(now, recent_[recent_.size() - kRequestsInPeriod].at +
                            (table_rows >= kLargeTableRows ? 60min : 1min));
  for (const Sent& sent : recent_ | std::views::reverse) {
    rows += sent.rows;
    if (rows > kRowsAnHour) return std::max(now, sent.at + 1h);
  }
  return now;
}

void Pacer::Note(Sent sent) {
  recent_.push_back(sent);
  while (recent_.front().at + 1h < sent.at) recent_.pop_front();
}

std::chrono::seconds Pacer::Forecast(Time now, uint64_t requests, uint64_t rows,
                                     uint64_t table_rows, bool keeps_all) const {
  Pacer future = *this;
  Time time = now;
  for (; requests > 0; --requests) {
    const uint64_t some = (rows + requests - 1) / requests;
    time = future.Earliest(time, some, keeps_all ? table_rows : 0);
    future.Note({time, some});
    table_rows += some;
    rows -= some;
  }
  return std::chrono::ceil<std::chrono::seconds>(time - now);
}

}  // namespace wharf::powerbi
