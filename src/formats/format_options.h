#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace wharf {

/// How to read files. What is left unset is found out from each file.
struct ReadOptions {
  std::string format;
  std::optional<char> delimiter;
  std::optional<char> quote = '"';
  bool no_header = false;
  std::optional<uint64_t> skip_lines;
  bool trim = false;
  bool keep_blank_rows = false;
  std::vector<std::string> null_markers;
  std::string encoding;
  bool binary_as_string = false;
};

struct WriteOptions {
  std::string format;
  std::optional<char> delimiter;
  std::string compression;
};

}  // namespace wharf
