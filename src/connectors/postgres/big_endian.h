#pragma once

#include <bit>
#include <cstring>

namespace wharf::postgres {

/// Writes an integer with its most significant byte first. Returns its end.
template <typename Integer>
char* PutBigEndian(char* out, Integer value) {
  static_assert(std::endian::native == std::endian::little);
  value = std::byteswap(value);
  std::memcpy(out, &value, sizeof value);
  return out + sizeof value;
}

template <typename Integer>
Integer GetBigEndian(const char* bytes) {
  Integer value = 0;
  std::memcpy(&value, bytes, sizeof value);
  return std::byteswap(value);
}

}  // namespace wharf::postgres
