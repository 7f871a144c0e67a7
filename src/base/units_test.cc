#include "base/units.h"

#include <gtest/gtest.h>

namespace wharf {
namespace {

TEST(Units, ParsesSizesInPowersOf1024) {
  EXPECT_EQ(ParseBytes("512MiB"), 512 * kMiB);
  EXPECT_EQ(ParseBytes("1.5 GB"), 1536 * kMiB);
  EXPECT_EQ(ParseBytes("64k"), 64 * kKiB);
  EXPECT_EQ(ParseBytes("100"), 100);
  for (const char* wrong : {"", "MiB", "-1M", "1X", "nan", "1e30"}) {
    EXPECT_EQ(ParseBytes(wrong), std::nullopt) << wrong;
  }
}

}  // namespace
}  // namespace wharf
