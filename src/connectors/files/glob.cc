#include "connectors/files/glob.h"

#include <fnmatch.h>

#include "base/error.h"
#include "base/strings.h"

namespace wharf {
namespace {

constexpr std::string_view kWildcards = "*?[{";
constexpr size_t kMostChoices = 10'000;

void ExpandBraces(const std::string& pattern, std::vector<std::vector<std::string>>& choices) {
  // Where the first pair of braces opens, and each comma of its own.
  std::vector<size_t> marks;
  int depth = 0;
  for (size_t at = 0; at < pattern.size(); ++at) {
    const char c = pattern[at];
    if (c == '\\') ++at;
    if (c == '{') ++depth;
    if (depth == 1 && (c == '{' || c == ',' || c == '}')) marks.push_back(at);
    if (c != '}' || depth == 0) continue;
    if (--depth > 0) continue;
    for (size_t i = 0; i + 1 < marks.size(); ++i) {
      ExpandBraces(pattern.substr(0, marks.front()) +
                       pattern.substr(marks[i] + 1, marks[i + 1] - marks[i] - 1) +
                       pattern.substr(at + 1),
                   choices);
    }
    return;
  }
  if (choices.size() == kMostChoices)
    throw Error(Code::kLimit, "the braces of a glob give more than 10,000 choices");
  std::vector<std::string>& levels = choices.emplace_back(Split(pattern, '/'));
  std::erase(levels, "");
  // A final slash asks for folders.
  if (pattern.ends_with('/')) levels.emplace_back("*");
}

}  // namespace

bool Glob::HasWildcard(const std::string& path) {
  return path.find_first_of(kWildcards) != std::string::npos;
}

Glob::Glob(const std::string& pattern)
    : root(pattern.substr(0, pattern.rfind('/', pattern.find_first_of(kWildcards)) + 1)) {
  if (pattern.contains("**")) {
    throw Error(Code::kUsage, "** is not a wildcard here")
        .Hint("name the folder: everything below it is read");
  }
  ExpandBraces(pattern.substr(root.size()), choices);
}

bool MatchesName(const std::string& pattern, const std::string& name) {
  return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

}  // namespace wharf
