#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "base/buffer.h"
#include "formats/format_options.h"

namespace wharf::avro {

enum class Codec : uint8_t { kDeflate, kSnappy, kZstandard, kBzip2, kXz, kNull };

/// By its name in a file's header. Throws for an unknown one.
Codec CodecNamed(std::string_view name);
std::string_view NameOf(Codec codec);
Codec CodecOf(const WriteOptions& options);

/// The bytes that a block stores for `data`: that itself, or what `out` then holds.
std::string_view Compress(Codec codec, std::string_view data, Buffer& out);

/// Restores blocks a piece at a time, so that none has to fit in memory. Throws `Damage`.
class Inflater {
 public:
  /// Not for `Codec::kSnappy`, whose blocks can only be restored whole.
  static std::unique_ptr<Inflater> For(Codec codec);
  virtual ~Inflater() = default;

  /// Call it before each block.
  virtual void Reset() = 0;
  /// Moves the front of both past what it took and gave. True where the compressed data has ended.
  virtual bool Step(std::string_view& in, std::span<char>& out) = 0;
};

/// Replaces what `out` holds with the data of a block, having checked its CRC.
void InflateSnappy(std::string_view block, Buffer& out);

}  // namespace wharf::avro
