#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "formats/compression/compression.h"
#include "formats/format.h"

namespace wharf {

/// Gives the next bytes of a stream, and fills `out` unless the stream ends first.
using ByteSource = std::function<size_t(std::span<char> out)>;

/// One pass over compressed data. Used by one thread at a time.
class Decoder {
 public:
  virtual ~Decoder() = default;

  /// Fills `out` unless the data ends first. Throws if it is cut off or damaged.
  virtual size_t Read(std::span<char> out) = 0;
  /// How much of the compressed data has been used.
  virtual uint64_t PackedBytes() const = 0;
};

/// For gzip, zstd and bzip2, each of which may be several streams in a row. For zip, it is one bare
/// deflate stream.
std::unique_ptr<Decoder> MakeDecoder(Compression compression, ByteSource packed, std::string file);

/// The error for compressed data that `fault` describes: "is cut off".
Error DamagedData(Compression compression, std::string_view fault, const std::string& file);

}  // namespace wharf
