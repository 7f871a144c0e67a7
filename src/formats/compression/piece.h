#pragma once

#include <cstdint>
#include <string_view>

#include "base/buffer.h"
#include "formats/compression/compression.h"

namespace wharf {

/// Bytes that were compressed apart from all others, so that any thread can do it. Pieces in a row
/// are a gzip, zstd or bzip2 file, or what `ZipWriter` takes.
struct Piece {
  Buffer packed;
  uint64_t size = 0;
  uint32_t checksum = 0;  ///< For zip: the CRC-32.
};

Piece Compress(Compression compression, std::string_view bytes);

}  // namespace wharf
