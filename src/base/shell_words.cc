#include "base/shell_words.h"

#include <algorithm>

#include "base/error.h"
#include "base/strings.h"

namespace wharf {

using namespace std::string_view_literals;

std::vector<std::string> SplitShellWords(std::string_view line) {
  std::vector<std::string> words;
  bool is_in_word = false;
  char quote = '\0';
  for (size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    const std::string_view next = line.substr(i + 1, 1);
    const bool escapes = c == '\\' && !next.empty() &&
                         (quote == '\0' || (quote == '"' && "\"\\$`\n"sv.contains(next)));
    if (escapes && next == "\n") {
      ++i;
    } else if (quote == '\0' && " \t\r\n"sv.contains(c)) {
      is_in_word = false;
    } else {
      if (!std::exchange(is_in_word, true)) words.emplace_back();
      if (quote == '\0' ? c == '"' || c == '\'' : c == quote) {
        quote = quote == '\0' ? c : '\0';
      } else {
        words.back() += escapes ? line[++i] : c;
      }
    }
  }
  if (quote != '\0') throw Error(Code::kUsage, "a quote is not closed");
  return words;
}

std::string ShellWord(std::string_view text) {
  const auto is_plain = [](char c) {
    return IsLetter(c) || IsDigit(c) || "%+,-./:=@_"sv.contains(c);
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  return "'" + ReplaceAll(text, "'", R"('\'')") + "'";
}

}  // namespace wharf
