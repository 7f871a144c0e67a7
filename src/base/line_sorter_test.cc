#include "base/line_sorter.h"

#include <gtest/gtest.h>

#include <map>
#include <ranges>

namespace wharf {
namespace {

TEST(LineSorter, GivesEveryLineInOrderWhateverItsMemory) {
  for (const size_t memory : {1, 3000, 1 << 20}) {
    LineSorter sorter(memory);
    std::map<int64_t, std::string> lines;
    for (int64_t i = 0; i < 500; ++i) {
      const int64_t key = i * 7919 % 503 - 250;
      sorter.Add(key, lines[key] = std::to_string(key) + std::string(i == 77 ? 9000 : i % 9, 'x'));
    }
    std::vector<std::string> sorted;
    sorter.Drain([&](std::string_view line) { sorted.emplace_back(line); });
    EXPECT_EQ(sorted, std::ranges::to<std::vector>(std::views::values(lines))) << memory;
  }
}

}  // namespace
}  // namespace wharf
