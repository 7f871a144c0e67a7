#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"

namespace wharf {

/// Sorts lines by a number, and then by their bytes. Those that do not fit in memory wait in a
/// temporary file.
class LineSorter {
 public:
  using Taker = std::function<void(std::string_view line)>;

  explicit LineSorter(size_t memory_bytes) : memory_bytes_(memory_bytes) {}

  void Add(int64_t key, std::string_view line);
  /// Gives every line in the order of the keys. Call it once, last.
  void Drain(const Taker& take);

 private:
  struct Entry {
    int64_t key;
    uint32_t begin;
    uint32_t size;
  };

  void DrainMemory(const std::function<void(const Entry&, std::string_view line)>& take);
  void Spill();
  void MergeRuns(const File& file, const Taker& take) const;

  size_t memory_bytes_;
  std::string lines_;
  std::vector<Entry> entries_;
  /// Sorted runs, each a sequence of an `Entry` and its line.
  std::optional<File> file_;
  std::vector<uint64_t> run_ends_;
};

}  // namespace wharf
