#pragma once

// Decimal digits to and from integers, for the inner loops.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#ifdef __SSE4_1__
#include <smmintrin.h>
#endif

#include "base/strings.h"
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

/// Digits with at most one mark among them.
struct DigitRun {
  uint64_t value = 0;
  int count = 0;
  int before_mark = 0;  ///< All of them, where there is no mark.
};

/// False if `text` holds anything else, or is longer than 19 bytes.
[[gnu::noinline]] inline bool ReadDigitsOneByOne(std::string_view text, char mark, DigitRun& run) {
  const size_t mark_at = std::min(text.find(mark), text.size());
  run = {.before_mark = static_cast<int>(mark_at)};
  if (text.size() > 19) return false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (i == mark_at) continue;
    if (!IsDigit(text[i])) return false;
    run.value = run.value * 10 + (text[i] - '0');
    ++run.count;
  }
  return true;
}

/// The same for padded text. A loop would mispredict its end on most numbers, so a short one is
/// read as one vector: its digits are moved to the right, over the mark, and summed in pairs.
[[gnu::always_inline]] inline bool ReadDigits(std::string_view text, char mark, DigitRun& run) {
#ifdef __SSE4_1__
  if (const int size = static_cast<int>(text.size()); text.size() <= 16) [[likely]] {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(text.data()));
    __m128i digits = _mm_sub_epi8(bytes, _mm_set1_epi8('0'));
    const uint32_t are_digits =
        _mm_movemask_epi8(_mm_cmpeq_epi8(digits, _mm_min_epu8(digits, _mm_set1_epi8(9))));
    const uint32_t marks =
        _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(mark))) | 1U << size;
    run.before_mark = std::countr_zero(marks);
    run.count = size - static_cast<int>(run.before_mark < size);
    const __m128i lanes =
        _mm_setr_epi8(-16, -15, -14, -13, -12, -11, -10, -9, -8, -7, -6, -5, -4, -3, -2, -1);
    const __m128i order = _mm_add_epi8(lanes, _mm_set1_epi8(static_cast<char>(run.count)));
    const __m128i past_mark =
        _mm_cmpgt_epi8(order, _mm_set1_epi8(static_cast<char>(run.before_mark - 1)));
    digits = _mm_shuffle_epi8(digits, _mm_sub_epi8(order, past_mark));
    digits = _mm_madd_epi16(_mm_maddubs_epi16(digits, _mm_set1_epi16(0x010A)),
                            _mm_set1_epi32(0x00010064));
    const uint64_t halves = _mm_cvtsi128_si64(
        _mm_madd_epi16(_mm_packus_epi32(digits, digits), _mm_set1_epi32(0x00012710)));
    run.value = (halves & 0xFFFFFFFF) * 100'000'000 + (halves >> 32);
    return (~(are_digits | 1U << run.before_mark) & ((1U << size) - 1)) == 0;
  }
#endif
  DigitRun slowly;  // Apart, so that `run` can stay in registers.
  const bool valid = ReadDigitsOneByOne(text, mark, slowly);
  run = slowly;
  return valid;
}

/// The eight digits of `value`, which must be below 100,000,000, as bytes of 0 to 9.
constexpr uint64_t EightDigits(uint32_t value) {
  const uint64_t fours = value / 10'000 | uint64_t{value % 10'000} << 32;
  const uint64_t high_pairs = (fours * 10'486 >> 20) & 0x0000007F0000007F;
  const uint64_t pairs = high_pairs | (fours - 100 * high_pairs) << 16;
  const uint64_t tens = (pairs * 103 >> 10) & 0x000F000F000F000F;
  return tens | (pairs - 10 * tens) << 8;
}

/// Writes the last `count` of `EightDigits`, at least one, and returns their end. Needs 8 bytes.
inline char* WriteLastDigits(char* out, uint64_t digits, int count) {
  digits = (digits | 0x3030303030303030) >> (64 - 8 * count);
  std::memcpy(out, &digits, sizeof digits);
  return out + count;
}

/// Writes `value` without leading zeros, and returns its end. May write 7 bytes past that.
inline char* WriteUnsigned(char* out, uint64_t value) {
  constexpr uint64_t kEightDigits = 100'000'000;
  if (value >= kEightDigits) {
    return WriteLastDigits(WriteUnsigned(out, value / kEightDigits),
                           EightDigits(value % kEightDigits), 8);
  }
  const uint64_t digits = EightDigits(value);
  return WriteLastDigits(out, digits, 8 - std::countr_zero(digits | uint64_t{1} << 56) / 8);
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

/// Writes `value` as `count` digits, at least one, with leading zeros. Returns their end, and may
/// write 7 bytes past it.
template <typename Unsigned>
char* WriteDigits(char* out, Unsigned value, int count) {
  if (count <= 8) return WriteLastDigits(out, EightDigits(value), count);
  out = WriteDigits(out, value / 100'000'000, count - 8);
  return WriteLastDigits(out, EightDigits(value % 100'000'000), 8);
}

}  // namespace wharf
