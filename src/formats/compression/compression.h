#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace wharf {

/// What a whole file may be wrapped in.
enum class Compression : uint8_t { kNone, kGzip, kZstd, kBzip2, kZip };

/// As `--compression` calls it.
std::string_view CompressionName(Compression compression);
/// Such as ".gz".
std::string_view CompressionExtension(Compression compression);

/// In any letter case. The extension without its point is a name too.
std::optional<Compression> CompressionNamed(std::string_view name);
Compression CompressionOfPath(std::string_view path);
/// By the first ten bytes of a file.
Compression CompressionOfBytes(std::string_view start);

/// Only one short run of bytes, repeated without end, packs a thousandfold.
constexpr bool PacksLikeBomb(uint64_t packed, uint64_t unpacked) {
  return unpacked / 1000 > packed;
}

/// Throws if `packed` bytes of `file` give so many `unpacked` ones that it must be a bomb.
void RefuseBomb(uint64_t packed, uint64_t unpacked, const std::string& file);

}  // namespace wharf
