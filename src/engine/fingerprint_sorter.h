#pragma once

#include <array>
#include <optional>

#include "engine/change_record.h"

namespace wharf {

/// Sorts fingerprints by key, in a temporary file once they outgrow `memory`.
class FingerprintSorter {
 public:
  explicit FingerprintSorter(size_t memory) : memory_(memory) {}

  void Add(std::span<const Fingerprint> prints);
  /// Hands over those of one range.
  std::vector<Fingerprint> Take(size_t range);

 private:
  struct Range {
    std::vector<Fingerprint> held;
    /// The offset and count of each run in the file.
    std::vector<std::pair<uint64_t, size_t>> spilled;
  };

  void Spill();

  size_t memory_;
  std::array<Range, kKeyRanges> ranges_;
  size_t held_ = 0;
  std::optional<File> file_;
  uint64_t file_bytes_ = 0;
};

}  // namespace wharf
