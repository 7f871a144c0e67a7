#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include "base/strings.h"

namespace wharf {

/// A short word packed into an integer, to compare with keywords in any letter case. Which of
/// "true" and "false" comes next cannot be predicted, so this does it without branches.
class Word {
 public:
  /// `text` must be followed by padding, as the text of a column is.
  explicit Word(std::string_view text) {
    text = Trim(text);
    if (text.size() > kLongest) return;
    std::memcpy(&packed_, text.data(), sizeof packed_);
    packed_ &= (uint64_t{1} << (8 * text.size())) - 1;
    packed_ |= (packed_ & 0x4040404040404040) >> 1;
    packed_ |= text.size() << (8 * kLongest);
  }

  /// The keywords are lower-case literals.
  template <size_t... kSizes>
  bool IsOneOf(const char (&... keywords)[kSizes]) const {  // NOLINT(*-avoid-c-arrays)
    return (static_cast<int>(packed_ == Pack({keywords, kSizes - 1})) | ...) != 0;
  }

 private:
  static constexpr size_t kLongest = 7;

  [[gnu::always_inline]] static uint64_t Pack(std::string_view keyword) {
    uint64_t packed = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < keyword.size(); ++i)
      packed |= static_cast<uint64_t>(keyword[i]) << (8 * i);
    return packed | keyword.size() << (8 * kLongest);
  }

  uint64_t packed_ = 0;
};

}  // namespace wharf
