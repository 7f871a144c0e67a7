#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "formats/parquet/leaf_values.h"

namespace wharf {

/// The distinct values of a column chunk, in the order in which they came.
class Dictionary {
 public:
  /// As `PlainWidth` gives it.
  explicit Dictionary(size_t width) : width_(width) {}

  /// Sets the index of each of the first `indexes.size()` values, adding those that are new. False
  /// if that would make the dictionary too large for readers to keep at hand.
  bool Index(const LeafValues& values, std::span<uint16_t> indexes);

  size_t size() const { return entries_.size(); }
  std::string_view plain() const { return plain_.view(); }
  size_t Bytes() const;

 private:
  /// A value of up to 16 bytes is its own key, and a longer one has its hash there.
  struct Entry {
    uint64_t low;
    uint64_t high;
    uint32_t size;
    uint32_t offset;
  };

  template <size_t kWidth>
  bool IndexAs(const char* plain, std::span<uint16_t> indexes);
  size_t FirstSlot(const Entry& entry) const;
  void Place(size_t index);
  bool Add(Entry entry, std::string_view plain);

  size_t width_;
  Buffer plain_;
  std::vector<Entry> entries_;
  /// An index plus one, or 0 where free.
  std::vector<uint16_t> slots_ = std::vector<uint16_t>(64);
};

/// Whether a sample of the values repeats so little that a dictionary is unlikely to pay.
bool LooksDistinct(const LeafValues& values, size_t width);

}  // namespace wharf
