#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace wharf {

/// A bit for each of the 16 bytes at `bytes` that equals one of `wanted`.
template <typename... Chars>
inline uint32_t Match16(const char* bytes, Chars... wanted) {
#ifdef __SSE2__
  const __m128i block = _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes));
  return _mm_movemask_epi8((_mm_cmpeq_epi8(block, _mm_set1_epi8(wanted)) | ...));
#else
  uint32_t mask = 0;
  for (int i = 0; i < 16; ++i) mask |= static_cast<uint32_t>(((bytes[i] == wanted) | ...)) << i;
  return mask;
#endif
}

/// As `Match16`, for 64 bytes.
template <typename... Chars>
inline uint64_t Match64(const char* bytes, Chars... wanted) {
  return uint64_t{Match16(bytes, wanted...)} | uint64_t{Match16(bytes + 16, wanted...)} << 16 |
         uint64_t{Match16(bytes + 32, wanted...)} << 32 |
         uint64_t{Match16(bytes + 48, wanted...)} << 48;
}

/// The offset of the first of `size` padded bytes that equals one of `wanted`, or `size`.
template <typename... Chars>
inline size_t FindAny(const char* bytes, size_t size, Chars... wanted) {
  for (size_t at = 0; at < size; at += 16) {
    if (const uint32_t mask = Match16(bytes + at, wanted...); mask != 0) {
      at += std::countr_zero(mask);
      return at < size ? at : size;
    }
  }
  return size;
}

}  // namespace wharf
