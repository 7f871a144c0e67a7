#include "formats/compression/piece.h"

#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <libdeflate.h>
#include <zstd.h>

#include <memory>
#include <new>
#include <span>

#include "base/error.h"

namespace wharf {
namespace {

// The fastest levels whose files are about as small as those of other programs' defaults.
constexpr int kGzipLevel = 2;
constexpr int kZstdLevel = 1;
constexpr int kBzip2Level = 9;

/// Each of these returns the size of what it wrote, and 0 if it failed.

size_t Gzip(std::string_view bytes, std::span<char> out) {
  thread_local const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)>
      compressor(libdeflate_alloc_compressor(kGzipLevel), libdeflate_free_compressor);
  if (compressor == nullptr) throw std::bad_alloc();
  return libdeflate_gzip_compress(compressor.get(), bytes.data(), bytes.size(), out.data(),
                                  out.size());
}

size_t Zstd(std::string_view bytes, std::span<char> out) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                  ZSTD_freeCCtx);
  if (context == nullptr) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, kZstdLevel);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  const size_t size =
      ZSTD_compress2(context.get(), out.data(), out.size(), bytes.data(), bytes.size());
  return ZSTD_isError(size) != 0 ? 0 : size;
}

size_t Bzip2(std::string_view bytes, std::span<char> out) {
  unsigned size = out.size();
  const int status = BZ2_bzBuffToBuffCompress(out.data(), &size, const_cast<char*>(bytes.data()),
                                              bytes.size(), kBzip2Level, 0, 0);
  return status == BZ_OK ? size : 0;
}

/// Deflate blocks that end on a byte and leave the stream open, which libdeflate cannot write.
size_t OpenDeflate(std::string_view bytes, std::span<char> out) {
  thread_local Buffer tables(ISAL_DEF_LVL2_DEFAULT);
  const auto stream = std::make_unique_for_overwrite<isal_zstream>();
  isal_deflate_stateless_init(stream.get());
  stream->level = 2;
  stream->level_buf = reinterpret_cast<uint8_t*>(tables.data());
  stream->level_buf_size = tables.capacity();
  stream->flush = FULL_FLUSH;
  stream->next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(bytes.data()));
  stream->avail_in = bytes.size();
  stream->next_out = reinterpret_cast<uint8_t*>(out.data());
  stream->avail_out = out.size();
  return isal_deflate_stateless(stream.get()) == COMP_OK ? stream->total_out : 0;
}

}  // namespace

Piece Compress(Compression compression, std::string_view bytes) {
  // More than any of the libraries makes of bytes that do not pack.
  Buffer room(bytes.size() + bytes.size() / 64 + 1024);
  if (room.capacity() > UINT32_MAX)
    throw Error(Code::kLimit, "one batch of rows grew to nearly 4 GiB of text");
  const auto pack = compression == Compression::kGzip    ? Gzip
                    : compression == Compression::kZstd  ? Zstd
                    : compression == Compression::kBzip2 ? Bzip2
                                                         : OpenDeflate;
  room.Resize(pack(bytes, {room.data(), room.capacity()}));
  if (room.size() == 0)
    throw Error(Code::kInternal, "{} compression failed", CompressionName(compression));
  Piece piece = {.size = bytes.size()};
  piece.packed.Append(room.view());
  if (compression == Compression::kZip)
    piece.checksum = libdeflate_crc32(0, bytes.data(), bytes.size());
  return piece;
}

}  // namespace wharf
