#pragma once

// Everything in an ORC file but its last bytes is a stream of blocks, compressed one by one.

#include <memory>
#include <string_view>

#include "formats/file_window.h"
#include "formats/orc/layout.h"

namespace arrow::util {
class Codec;
}

namespace wharf::orc {

/// For one thread.
class BlockCodec {
 public:
  /// Throws for a compression that cannot be read.
  BlockCodec(Compression compression, size_t block_size);

  bool IsNone() const { return codec_ == nullptr; }
  /// Appends `bytes` as whole blocks.
  void AppendBlocks(std::string_view bytes, Buffer& out);
  /// Replaces what `out` holds with the content of a block.
  void Inflate(std::string_view block, Buffer& out);

 private:
  std::shared_ptr<arrow::util::Codec> codec_;
  size_t block_size_;
};

/// Reads one stream, and holds one block of it at a time. Throws `Damage` past its end.
class ByteStream {
 public:
  ByteStream(FileWindow file, uint64_t offset, uint64_t size, BlockCodec& codec);

  uint8_t Byte() {
    if (rest_.empty()) [[unlikely]]
      Refill();
    const auto byte = static_cast<uint8_t>(rest_.front());
    rest_.remove_prefix(1);
    return byte;
  }
  uint64_t Varint();
  /// Padded bytes, valid until the next call. Memory is taken only as they turn out to be there.
  std::string_view Take(uint64_t size);
  void AppendTo(uint64_t size, Buffer& out);
  /// All that is left. Throws if that is more than `limit`.
  Buffer Rest(size_t limit);

  /// What can be had without inflating more; it is padded. Follow with `Skip`.
  std::string_view Peek() const { return rest_; }
  void Skip(size_t count) { rest_.remove_prefix(count); }

 private:
  bool NextBlock();
  void Refill();
  std::string_view TakeStored(uint64_t size);

  std::string_view rest_;
  FileWindow file_;
  uint64_t offset_;
  uint64_t end_;
  BlockCodec* codec_;
  Buffer block_;
  Buffer joined_;
};

}  // namespace wharf::orc
