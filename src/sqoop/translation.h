#pragma once

#include "sqoop/arguments.h"

namespace wharf::sqoop {

/// Options of `wharf export`, with their values. That of a flag is "true".
using Options = std::vector<std::pair<std::string, std::string>>;

/// An export, but for its target's location.
struct Translation {
  /// As --export-dir has it, or from the settings for Hive.
  std::string source;
  Options options;
  std::vector<std::string> notes;
};

/// Throws `Code::kUsage` for flags that do not go together.
Translation Translate(const Arguments& arguments);

}  // namespace wharf::sqoop
