#include "connectors/powerbi/limits.h"

#include <gtest/gtest.h>

namespace wharf::powerbi {
namespace {

using namespace std::chrono_literals;

constexpr Pacer::Time kStart(1000h);

TEST(Pacer, LetsAMillionRowsGoInAnHour) {
  EXPECT_EQ(Pacer().Forecast(kStart, 100, 1'000'000, 0, true), 0s);
  EXPECT_EQ(Pacer().Forecast(kStart, 101, 1'010'000, 0, true), 1h);
  EXPECT_EQ(Pacer().Forecast(kStart, 500, 5'000'000, 0, true), 4h);
}

TEST(Pacer, LetsALargeTableTakeFewerRequests) {
  EXPECT_EQ(Pacer().Forecast(kStart, 120, 120, 0, true), 0s);
  EXPECT_EQ(Pacer().Forecast(kStart, 241, 241, 0, true), 2min);
  EXPECT_EQ(Pacer().Forecast(kStart, 121, 121, 250'000, true), 1h);
  EXPECT_EQ(Pacer().Forecast(kStart, 121, 121, 250'000, false), 1min);
}

TEST(Pacer, CountsTheRequestsOfEarlierRuns) {
  const Pacer pacer({{kStart - 50min, 10'000}, {kStart - 10min, 990'000}});
  EXPECT_EQ(pacer.Earliest(kStart, 10'000, 0), kStart + 10min);
  EXPECT_EQ(pacer.Earliest(kStart, 10'001, 0), kStart + 50min);
}

}  // namespace
}  // namespace wharf::powerbi
