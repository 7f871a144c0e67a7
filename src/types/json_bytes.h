#pragma once

#include <algorithm>

#include "base/byte_scan.h"

namespace wharf {

/// A bit for each of the 16 bytes at `bytes` that is from `low` to `high`.
inline uint32_t MatchRange16(const char* bytes, char low, char high) {
#ifdef __SSE2__
  const __m128i block = _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes));
  const __m128i excess = _mm_subs_epu8(_mm_sub_epi8(block, _mm_set1_epi8(low)),
                                       _mm_set1_epi8(static_cast<char>(high - low)));
  return _mm_movemask_epi8(_mm_cmpeq_epi8(excess, _mm_setzero_si128()));
#else
  uint32_t mask = 0;
  for (int i = 0; i < 16; ++i)
    mask |= static_cast<uint32_t>(static_cast<uint8_t>(bytes[i] - low) <= high - low) << i;
  return mask;
#endif
}

/// The offset of the first of `size` padded bytes that a JSON string must escape, or `size`.
[[gnu::always_inline]] inline size_t FindUnsafeInJson(const char* bytes, size_t size) {
  for (size_t at = 0; at < size; at += 16) {
    const uint32_t mask = Match16(bytes + at, '"', '\\') | MatchRange16(bytes + at, 0, ' ' - 1);
    if (mask != 0) return std::min(at + std::countr_zero(mask), size);
  }
  return size;
}

}  // namespace wharf
