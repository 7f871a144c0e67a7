#pragma once

#include <string>
#include <vector>

#include "formats/format.h"

namespace wharf::json {

/// Where the records of a file are.
struct Layout {
  /// One on each line. Otherwise the file is one value, or several one after another.
  bool has_lines = false;
  /// The keys that lead to them, with a slash or a point between.
  std::string path;
  /// The path was not given, but taken because the file seems to hold nothing else.
  bool is_path_implied = false;
  std::vector<std::string> notes;
};

/// Looks at the start of the file. `is_named_lines` settles only what that leaves open.
Layout FindLayout(const InputFile& file, const ReadOptions& options, bool is_named_lines);

}  // namespace wharf::json
