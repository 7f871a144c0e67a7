#include "formats/arrow/codecs.h"

#include "formats/arrow/arrow_status.h"

namespace wharf {

std::string_view Compress(arrow::util::Codec& codec, std::string_view bytes, Buffer& out) {
  const auto* from = reinterpret_cast<const uint8_t*>(bytes.data());
  const int64_t most = codec.MaxCompressedLen(std::ssize(bytes), from);
  out.Resize(0);
  auto* to = reinterpret_cast<uint8_t*>(out.Room(most));
  out.Resize(Unwrap(codec.Compress(std::ssize(bytes), from, most, to)));
  return out.view();
}

std::string_view Decompress(arrow::util::Codec& codec, std::string_view bytes, Buffer& out) {
  const auto* from = reinterpret_cast<const uint8_t*>(bytes.data());
  auto* to = reinterpret_cast<uint8_t*>(out.data());
  const auto most = static_cast<int64_t>(out.capacity());
  if (codec.compression_type() != arrow::Compression::ZSTD) {
    out.Resize(Unwrap(codec.Decompress(std::ssize(bytes), from, most, to)));
    return out.view();
  }
  // In one call, this codec insists on being told the exact size.
  const auto stream = Unwrap(codec.MakeDecompressor());
  out.Resize(Unwrap(stream->Decompress(std::ssize(bytes), from, most, to)).bytes_written);
  if (!stream->IsFinished()) throw Damage("a compressed block does not end where it should");
  return out.view();
}

}  // namespace wharf
