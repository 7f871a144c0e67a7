#pragma once

// Decimal digits to and from integers, for the inner loops.

#include <array>
#include <cstdint>
#include <cstring>

#include "types/column.h"

namespace wharf {

inline constexpr auto kPowersOfTen = [] {
  std::array<Int128, kMaxDecimalDigits + 1> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

/// Requires an exponent of at most 18.
constexpr int64_t PowerOfTen(int exponent) { return static_cast<int64_t>(kPowersOfTen[exponent]); }

constexpr UInt128 Magnitude(Int128 value) {
  return value < 0 ? -static_cast<UInt128>(value) : static_cast<UInt128>(value);
}

/// Adds the digits at `at` to the end of `value`, which wraps after 19, and returns where they end.
inline const char* ReadDigits(const char* at, const char* end, uint64_t& value) {
  for (; at != end && static_cast<unsigned char>(*at - '0') < 10; ++at) {
    value = value * 10 + (*at - '0');
  }
  return at;
}

/// Writes `value`, which must be below 100, as two digits. Returns their end.
inline char* WriteTwoDigits(char* out, uint32_t value) {
  static constexpr auto kPairs = [] {
    std::array<char, 200> pairs{};
    for (size_t i = 0; i < 100; ++i) {
      pairs[2 * i] = static_cast<char>('0' + i / 10);
      pairs[2 * i + 1] = static_cast<char>('0' + i % 10);
    }
    return pairs;
  }();
  std::memcpy(out, &kPairs[size_t{2} * value], 2);
  return out + 2;
}

/// Writes the last `count` digits of `value`, with leading zeros. Returns their end.
template <typename Unsigned>
char* WriteDigits(char* out, Unsigned value, int count) {
  int left = count;
  for (; left >= 2; left -= 2, value /= 100) WriteTwoDigits(out + left - 2, value % 100);
  if (left == 1) *out = static_cast<char>('0' + value % 10);
  return out + count;
}

}  // namespace wharf
