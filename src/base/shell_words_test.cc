#include "base/shell_words.h"

#include <gmock/gmock.h>

#include <random>

#include "base/error.h"

namespace wharf {
namespace {

TEST(ShellWords, SplitsAsAShellDoes) {
  EXPECT_THAT(SplitShellWords(R"( --columns "a b",c  '\\N' "\\N\t" a\ b '' $HOME)"),
              testing::ElementsAre("--columns", "a b,c", R"(\\N)", R"(\N\t)", "a b", "", "$HOME"));
  EXPECT_THROW(SplitShellWords("'open"), Error);
}

TEST(ShellWords, AnyWordsComeBackAsTheyWere) {
  constexpr std::string_view kLetters = "a '\"\\\n\t$`*#";
  std::seed_seq seed = {9};
  std::mt19937 random(seed);
  for (int round = 0; round < 2000; ++round) {
    std::vector<std::string> words(random() % 4);
    std::string line;
    for (std::string& word : words) {
      while (random() % 5 != 0) word += kLetters[random() % kLetters.size()];
      line += ShellWord(word) + " ";
    }
    ASSERT_EQ(SplitShellWords(line), words) << line;
  }
}

}  // namespace
}  // namespace wharf
