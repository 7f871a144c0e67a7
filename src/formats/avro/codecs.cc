#include "formats/avro/codecs.h"

#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <libdeflate.h>
#include <lzma.h>
#include <snappy.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <bit>

#include "base/strings.h"
#include "base/units.h"
#include "formats/damage.h"
#include "formats/stored_values.h"
#include "formats/varint.h"

namespace wharf::avro {
namespace {

constexpr auto kNames =
    std::to_array<std::string_view>({"deflate", "snappy", "zstandard", "bzip2", "xz", "null"});

void RequireIntact(bool is_intact) {
  if (!is_intact) throw Damage("a block cannot be decompressed");
}

/// Runs one step of a library whose state has the members that zlib made the custom.
template <typename Stream, typename Run>
auto StepStream(Stream& stream, std::string_view& in, std::span<char>& out, Run run) {
  using Byte = std::remove_pointer_t<decltype(stream.next_out)>;
  stream.next_in = reinterpret_cast<Byte*>(const_cast<char*>(in.data()));
  stream.next_out = reinterpret_cast<Byte*>(out.data());
  const size_t offered = stream.avail_in = std::min<size_t>(in.size(), UINT32_MAX);
  const size_t room = stream.avail_out = std::min<size_t>(out.size(), UINT32_MAX);
  const auto status = run(&stream);
  in.remove_prefix(offered - stream.avail_in);
  out = out.subspan(room - stream.avail_out);
  return status;
}

class Copier : public Inflater {
 public:
  void Reset() override {}
  bool Step(std::string_view& in, std::span<char>& out) override {
    const size_t count = in.copy(out.data(), out.size());
    in.remove_prefix(count);
    out = out.subspan(count);
    return in.empty();
  }
};

class DeflateInflater : public Inflater {
 public:
  void Reset() override { isal_inflate_init(&state_); }
  bool Step(std::string_view& in, std::span<char>& out) override {
    RequireIntact(StepStream(state_, in, out, isal_inflate) == ISAL_DECOMP_OK);
    return state_.block_state == ISAL_BLOCK_FINISH;
  }

 private:
  inflate_state state_;
};

class ZstandardInflater : public Inflater {
 public:
  void Reset() override {
    if (context_ == nullptr) throw std::bad_alloc();
    ZSTD_DCtx_reset(context_.get(), ZSTD_reset_session_only);
  }
  bool Step(std::string_view& in, std::span<char>& out) override {
    ZSTD_inBuffer from = {in.data(), in.size(), 0};
    ZSTD_outBuffer to = {out.data(), out.size(), 0};
    const size_t status = ZSTD_decompressStream(context_.get(), &to, &from);
    RequireIntact(ZSTD_isError(status) == 0);
    in.remove_prefix(from.pos);
    out = out.subspan(to.pos);
    return status == 0;
  }

 private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

class Bzip2Inflater : public Inflater {
 public:
  ~Bzip2Inflater() override { BZ2_bzDecompressEnd(&stream_); }

  void Reset() override {
    BZ2_bzDecompressEnd(&stream_);
    if (BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK) throw std::bad_alloc();
  }
  bool Step(std::string_view& in, std::span<char>& out) override {
    const int status = StepStream(stream_, in, out, BZ2_bzDecompress);
    RequireIntact(status == BZ_OK || status == BZ_STREAM_END);
    return status == BZ_STREAM_END;
  }

 private:
  bz_stream stream_{};
};

class XzInflater : public Inflater {
 public:
  ~XzInflater() override { lzma_end(&stream_); }

  void Reset() override {
    constexpr size_t kEnoughForEveryPreset = 80 * kMiB;
    if (lzma_stream_decoder(&stream_, kEnoughForEveryPreset, 0) != LZMA_OK) throw std::bad_alloc();
  }
  bool Step(std::string_view& in, std::span<char>& out) override {
    const lzma_ret status = StepStream(
        stream_, in, out, [](lzma_stream* stream) { return lzma_code(stream, LZMA_RUN); });
    RequireIntact(status == LZMA_OK || status == LZMA_STREAM_END);
    return status == LZMA_STREAM_END;
  }

 private:
  lzma_stream stream_{};
};

uint32_t BigEndianCrc(std::string_view data) {
  return std::byteswap(libdeflate_crc32(0, data.data(), data.size()));
}

/// Returns the size of what it wrote, or 0 for a failure.
size_t CompressInto(Codec codec, std::string_view data, std::span<char> out) {
  size_t size = 0;
  if (codec == Codec::kDeflate) {
    Buffer tables(ISAL_DEF_LVL1_DEFAULT);
    const auto stream = std::make_unique_for_overwrite<isal_zstream>();
    isal_deflate_stateless_init(stream.get());
    stream->level = 1;
    stream->level_buf = reinterpret_cast<uint8_t*>(tables.data());
    stream->level_buf_size = tables.capacity();
    stream->end_of_stream = 1;
    if (StepStream(*stream, data, out, isal_deflate_stateless) == COMP_OK) size = stream->total_out;
  } else if (codec == Codec::kSnappy) {
    snappy::RawCompress(data.data(), data.size(), out.data(), &size);
    const uint32_t crc = BigEndianCrc(data);
    std::memcpy(&out[size], &crc, sizeof crc);
    size += sizeof crc;
  } else if (codec == Codec::kZstandard) {
    size = ZSTD_compress(out.data(), out.size(), data.data(), data.size(), 1);
    if (ZSTD_isError(size) != 0) size = 0;
  } else if (codec == Codec::kBzip2) {
    auto room = static_cast<unsigned>(out.size());
    if (BZ2_bzBuffToBuffCompress(out.data(), &room, const_cast<char*>(data.data()), data.size(), 9,
                                 0, 0) == BZ_OK) {
      size = room;
    }
  } else if (lzma_easy_buffer_encode(1, LZMA_CHECK_CRC32, nullptr,
                                     reinterpret_cast<const uint8_t*>(data.data()), data.size(),
                                     reinterpret_cast<uint8_t*>(out.data()), &size,
                                     out.size()) != LZMA_OK) {
    size = 0;
  }
  return size;
}

}  // namespace

Codec CodecNamed(std::string_view name) {
  const auto* found = std::ranges::find(kNames, name);
  if (found == kNames.end()) throw Damage("its codec " + Quoted(name) + " is not one of Avro's");
  return static_cast<Codec>(found - kNames.begin());
}

std::string_view NameOf(Codec codec) { return kNames[std::to_underlying(codec)]; }

Codec CodecOf(const WriteOptions& options) {
  static constexpr auto kUsualNames =
      std::to_array<std::string_view>({"deflate", "snappy", "zstd", "bzip2", "xz", "none"});
  WriteOptions usual = options;
  if (options.compression == "gzip") usual.compression = "deflate";
  if (std::ranges::contains(kNames, options.compression))
    usual.compression = kUsualNames[std::to_underlying(CodecNamed(options.compression))];
  return static_cast<Codec>(ChooseCompression("Avro", kUsualNames, usual));
}

std::string_view Compress(Codec codec, std::string_view data, Buffer& out) {
  if (data.size() > INT32_MAX) throw Error(Code::kLimit, "one batch grew past 2 GiB");
  if (codec == Codec::kNull) return data;
  out = Buffer(data.size() + data.size() / 4 + 4 * kKiB);
  out.Resize(CompressInto(codec, data, {out.data(), out.capacity()}));
  if (out.size() == 0) throw std::bad_alloc();
  return out.view();
}

std::unique_ptr<Inflater> Inflater::For(Codec codec) {
  switch (codec) {
    case Codec::kDeflate:
      return std::make_unique_for_overwrite<DeflateInflater>();
    case Codec::kZstandard:
      return std::make_unique<ZstandardInflater>();
    case Codec::kBzip2:
      return std::make_unique<Bzip2Inflater>();
    case Codec::kXz:
      return std::make_unique<XzInflater>();
    default:
      return std::make_unique<Copier>();
  }
}

void InflateSnappy(std::string_view block, Buffer& out) {
  constexpr size_t kBestRatio = 22;  // Three bytes can stand for 64.
  size_t size = 0;
  RequireIntact(block.size() > sizeof(uint32_t));
  block.remove_suffix(sizeof(uint32_t));
  RequireIntact(snappy::GetUncompressedLength(block.data(), block.size(), &size) &&
                size <= kBestRatio * block.size());
  out.Resize(0);
  RequireIntact(snappy::RawUncompress(block.data(), block.size(), out.Room(size)));
  out.Resize(size);
  if (BigEndianCrc(out.view()) != ReadRaw<uint32_t>(block.data() + block.size()))
    throw Damage("a block does not match its checksum");
}

}  // namespace wharf::avro
