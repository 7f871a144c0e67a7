#include "formats/compression/compression.h"

#include <array>

#include "base/error.h"
#include "base/strings.h"
#include "base/units.h"

namespace wharf {
namespace {

using enum Compression;

struct Names {
  Compression compression;
  std::string_view name;
  std::string_view extension;
};

/// In the order of the enumeration.
constexpr auto kNames = std::to_array<Names>({{kNone, "none", ""},
                                              {kGzip, "gzip", ".gz"},
                                              {kZstd, "zstd", ".zst"},
                                              {kBzip2, "bzip2", ".bz2"},
                                              {kZip, "zip", ".zip"}});

}  // namespace

std::string_view CompressionName(Compression compression) {
  return kNames[std::to_underlying(compression)].name;
}

std::string_view CompressionExtension(Compression compression) {
  return kNames[std::to_underlying(compression)].extension;
}

std::optional<Compression> CompressionNamed(std::string_view name) {
  const std::string lower = LowerAscii(name);
  for (const Names& known : kNames) {
    if (lower == known.name || "." + lower == known.extension) return known.compression;
  }
  return std::nullopt;
}

Compression CompressionOfPath(std::string_view path) {
  const size_t point = path.rfind('.');
  if (point == std::string_view::npos) return kNone;
  return CompressionNamed(path.substr(point + 1)).value_or(kNone);
}

Compression CompressionOfBytes(std::string_view start) {
  if (start.starts_with("\x1F\x8B")) return kGzip;
  if (start.starts_with("PK\x03\x04") || start.starts_with("PK\x05\x06")) return kZip;
  if (start.size() < 4) return kNone;
  const bool is_skippable_frame = (start[0] & 0xF0) == 0x50 && start.substr(1, 3) == "\x2A\x4D\x18";
  if (start.starts_with("\x28\xB5\x2F\xFD") || is_skippable_frame) return kZstd;
  // "BZh" could begin a text, so the mark of a first block or of the end must follow.
  const std::string_view mark = start.substr(4, 6);
  if (start.starts_with("BZh") && (mark == "1AY&SY" || mark == "\x17\x72\x45\x38\x50\x90"))
    return kBzip2;
  return kNone;
}

void RefuseBomb(uint64_t packed, uint64_t unpacked, const std::string& file) {
  if (unpacked <= 256 * kMiB || !PacksLikeBomb(packed, unpacked)) return;
  throw Error(Code::kLimit,
              "unpacks to over 256 MiB and over 1,000 times its size, which is the limit that "
              "stops compression bombs")
      .At({file})
      .Hint("if you trust the file, unpack it with another program first");
}

}  // namespace wharf
