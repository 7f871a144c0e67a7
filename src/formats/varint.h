#pragma once

// Integers of seven bits a byte, lowest first, as Avro, ORC, Thrift and Protocol Buffers have them.

#include <bit>
#include <cstdint>
#include <cstring>

#include "base/buffer.h"

namespace wharf {

constexpr size_t kMaxVarintBytes = 10;

constexpr uint64_t Zigzag(int64_t value) {
  return static_cast<uint64_t>(value) << 1 ^ static_cast<uint64_t>(value >> 63);
}
constexpr int64_t Unzigzag(uint64_t value) {
  return static_cast<int64_t>(value >> 1 ^ -(value & 1));
}

/// Returns the end of the number. Needs `kMaxVarintBytes`, whatever its length.
inline char* WriteVarint(char* out, uint64_t value) {
  // A loop would mispredict its end on most numbers, so up to eight bytes are made at once.
  const auto spread = [](uint64_t bits) {
    bits = (bits & 0x000000000FFFFFFF) | (bits & 0x00FFFFFFF0000000) << 4;
    bits = (bits & 0x00003FFF00003FFF) | (bits & 0x0FFFC0000FFFC000) << 2;
    return (bits & 0x007F007F007F007F) | (bits & 0x3F803F803F803F80) << 1;
  };
  uint64_t bytes = spread(value);
  if (value >> 56 != 0) [[unlikely]] {
    bytes |= 0x8080808080808080;
    std::memcpy(out, &bytes, sizeof bytes);
    out[8] = static_cast<char>(value >> 56);
    out[9] = 1;
    return out + 9 + (value >> 63);
  }
  const int last = (63 - std::countl_zero(bytes | 1)) / 8;
  bytes |= 0x8080808080808080 & ((uint64_t{1} << 8 * last) - 1);
  std::memcpy(out, &bytes, sizeof bytes);
  return out + last + 1;
}

inline void AppendVarint(uint64_t value, Buffer& out) {
  out.EndAt(WriteVarint(out.Room(kMaxVarintBytes), value));
}

/// Returns the end of the number, or null if it has more than 64 bits. Looks at up to
/// `kMaxVarintBytes`, so the caller must see whether that end lies within its data.
inline const char* ReadVarint(const char* in, uint64_t& value) {
  uint64_t bytes = 0;
  std::memcpy(&bytes, in, sizeof bytes);
  const uint64_t ends = ~bytes & 0x8080808080808080;
  bytes &= ends ^ (ends - 1);
  bytes = (bytes & 0x007F007F007F007F) | (bytes & 0x7F007F007F007F00) >> 1;
  bytes = (bytes & 0x00003FFF00003FFF) | (bytes & 0x3FFF00003FFF0000) >> 2;
  value = (bytes & 0x000000000FFFFFFF) | (bytes & 0x0FFFFFFF00000000) >> 4;
  if (ends != 0) [[likely]]
    return in + std::countr_zero(ends) / 8 + 1;
  value |= static_cast<uint64_t>(in[8] & 0x7F) << 56;
  if ((in[8] & 0x80) == 0) return in + 9;
  value |= static_cast<uint64_t>(in[9]) << 63;
  return (in[9] & 0xFE) == 0 ? in + kMaxVarintBytes : nullptr;
}

/// Appends the bytes of `value` as they are in memory, which is lowest first.
template <typename T>
void AppendRaw(T value, Buffer& out) {
  char* at = out.Room(sizeof value);
  std::memcpy(at, &value, sizeof value);
  out.EndAt(at + sizeof value);
}

template <typename T>
T ReadRaw(const char* in) {
  T value;
  std::memcpy(&value, in, sizeof value);
  return value;
}

}  // namespace wharf
