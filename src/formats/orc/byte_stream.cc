#include "formats/orc/byte_stream.h"

#include <algorithm>

#include "base/units.h"
#include "formats/arrow/arrow_status.h"
#include "formats/arrow/codecs.h"
#include "formats/varint.h"

namespace wharf::orc {
namespace {

constexpr size_t kHeaderBytes = 3;
constexpr size_t kLargestBlock = 8 * kMiB;
constexpr size_t kReadAhead = 256 * kKiB;

std::unique_ptr<arrow::util::Codec> MakeCodec(Compression compression) {
  using arrow::util::Codec;
  switch (compression) {
    case Compression::kNone:
      return nullptr;
    case Compression::kZlib: {
      arrow::util::GZipCodecOptions options;
      options.gzip_format = arrow::util::GZipFormat::DEFLATE;
      options.compression_level = 2;
      return Unwrap(Codec::Create(arrow::Compression::GZIP, options));
    }
    case Compression::kSnappy:
      return Unwrap(Codec::Create(arrow::Compression::SNAPPY));
    case Compression::kLz4:
      return Unwrap(Codec::Create(arrow::Compression::LZ4));
    case Compression::kZstd:
      return Unwrap(Codec::Create(arrow::Compression::ZSTD));
    case Compression::kBrotli:
      return Unwrap(Codec::Create(arrow::Compression::BROTLI));
    case Compression::kLzo:
      throw Error(Code::kInvalidData, "is compressed with LZO, which cannot be read")
          .Hint("write it with another orc.compress");
  }
  throw Damage("its compression is not one of ORC's");
}

}  // namespace

BlockCodec::BlockCodec(Compression compression, size_t block_size)
    : codec_(MakeCodec(compression)), block_size_(block_size) {
  if (!IsNone() && block_size > kLargestBlock)
    throw Damage("its blocks are larger than any can be");
}

void BlockCodec::AppendBlocks(std::string_view bytes, Buffer& out) {
  if (IsNone()) return out.Append(bytes);
  Buffer compressed;
  for (size_t at = 0; at < bytes.size(); at += block_size_) {
    const std::string_view block = bytes.substr(at, block_size_);
    const bool is_original = Compress(*codec_, block, compressed).size() >= block.size();
    const std::string_view stored = is_original ? block : compressed.view();
    const size_t header = stored.size() << 1 | static_cast<size_t>(is_original);
    out.Append({reinterpret_cast<const char*>(&header), kHeaderBytes});
    out.Append(stored);
  }
}

void BlockCodec::Inflate(std::string_view block, Buffer& out) {
  if (out.capacity() < block_size_) out = Buffer(block_size_);
  Decompress(*codec_, block, out);
}

ByteStream::ByteStream(FileWindow file, uint64_t offset, uint64_t size, BlockCodec& codec)
    : file_(std::move(file)), offset_(offset), end_(offset + size), codec_(&codec) {
  if (end_ < offset || end_ > file_.file_size()) throw Damage("a stream lies outside the file");
}

std::string_view ByteStream::TakeStored(uint64_t size) {
  if (size > end_ - offset_) throw Damage("a block lies outside its stream");
  const uint64_t ahead = std::min(end_ - offset_, std::max(size + kHeaderBytes, kReadAhead));
  return file_.View(std::exchange(offset_, offset_ + size), size, ahead);
}

bool ByteStream::NextBlock() {
  if (offset_ == end_) return false;
  if (codec_->IsNone()) {
    rest_ = TakeStored(std::min<uint64_t>(end_ - offset_, kReadAhead));
    return true;
  }
  const uint32_t header = ReadRaw<uint32_t>(TakeStored(kHeaderBytes).data()) & 0xFFFFFF;
  rest_ = TakeStored(header >> 1);
  if ((header & 1) == 0) {
    codec_->Inflate(rest_, block_);
    rest_ = block_.view();
  }
  return true;
}

void ByteStream::Refill() {
  while (rest_.empty()) {
    if (!NextBlock()) throw Damage("a stream has fewer values than its stripe has rows");
  }
}

uint64_t ByteStream::Varint() {
  uint64_t value = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const uint8_t byte = Byte();
    value |= static_cast<uint64_t>(byte & 0x7F) << shift;
    if (byte < 0x80) return value;
  }
  throw Damage("a number is too long");
}

std::string_view ByteStream::Take(uint64_t size) {
  if (size <= rest_.size()) return std::exchange(rest_, rest_.substr(size)).substr(0, size);
  joined_.Resize(0);
  AppendTo(size, joined_);
  return joined_.view();
}

void ByteStream::AppendTo(uint64_t size, Buffer& out) {
  while (size > 0) {
    Refill();
    const std::string_view piece = rest_.substr(0, size);
    out.Append(piece);
    Skip(piece.size());
    size -= piece.size();
  }
}

Buffer ByteStream::Rest(size_t limit) {
  Buffer all;
  do {
    if (all.size() + rest_.size() > limit)
      throw Error(Code::kLimit, "has a footer larger than the limit of {} MiB", limit / kMiB);
    all.Append(std::exchange(rest_, {}));
  } while (NextBlock());
  return all;
}

}  // namespace wharf::orc
