#pragma once

#include <string>
#include <vector>

namespace wharf {

/// A pattern with `*`, `?`, `[...]` and `{a,b}`.
struct Glob {
  /// The folder before the first wildcard.
  std::string root;
  /// For each choice among the braces, a pattern for each level below the root.
  std::vector<std::vector<std::string>> choices;

  static bool HasWildcard(const std::string& path);
  explicit Glob(const std::string& pattern);
};

bool MatchesName(const std::string& pattern, const std::string& name);

}  // namespace wharf
