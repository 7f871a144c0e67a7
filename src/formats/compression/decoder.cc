#include "formats/compression/decoder.h"

#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <new>

#include "base/cancel.h"
#include "base/units.h"

namespace wharf {
namespace {

/// Feeds a library, and judges where its data may end.
class StreamDecoder : public Decoder {
 public:
  StreamDecoder(Compression compression, ByteSource packed, std::string file)
      : compression_(compression), packed_(std::move(packed)), file_(std::move(file)) {}

  size_t Read(std::span<char> out) final {
    const size_t wanted = out.size();
    while (!out.empty()) {
      if (in_.empty()) Refill();
      if (!in_stream_) {
        if (!FindNextStream()) break;
        Restart();
      }
      const size_t room = out.size();
      const bool is_starved = in_.empty();
      in_stream_ = !Step(in_, out);
      if (in_stream_ && is_starved && out.size() == room) Fail("is cut off");
    }
    return wanted - out.size();
  }

  uint64_t PackedBytes() const final { return fetched_ - in_.size(); }

 protected:
  /// Prepares for a new stream.
  virtual void Restart() = 0;
  /// Moves the starts of both spans past what it used. True at the end of a stream.
  virtual bool Step(std::span<char>& in, std::span<char>& out) = 0;

  [[noreturn]] void Fail(std::string_view fault) const {
    throw DamagedData(compression_, fault, file_);
  }
  const std::string& file() const { return file_; }

 private:
  void Refill() {
    ThrowIfStopRequested();
    // The first reads are short, for a caller that wants only a header.
    const size_t count = std::clamp<size_t>(fetched_, 16 * kKiB, 256 * kKiB);
    char* const to = block_.Room(count);
    in_ = {to, packed_({to, count})};
    fetched_ += in_.size();
  }

  /// Tapes and some archivers pad a file with zeros.
  bool FindNextStream() {
    while (PackedBytes() > 0 && !in_.empty() && in_.front() == '\0') {
      in_ = in_.subspan(1);
      if (in_.empty()) Refill();
    }
    return !in_.empty();
  }

  Compression compression_;
  ByteSource packed_;
  std::string file_;
  Buffer block_;
  std::span<char> in_;
  uint64_t fetched_ = 0;
  bool in_stream_ = false;
};

class Inflater : public StreamDecoder {
 public:
  Inflater(Compression compression, ByteSource packed, std::string file)
      : StreamDecoder(compression, std::move(packed), std::move(file)),
        is_gzip_(compression == Compression::kGzip) {}

 protected:
  void Restart() override {
    isal_inflate_init(&state_);
    isal_gzip_header_init(&header_);
    state_.crc_flag = is_gzip_ ? ISAL_GZIP_NO_HDR_VER : ISAL_DEFLATE;
    in_header_ = is_gzip_;
  }
  bool Step(std::span<char>& in, std::span<char>& out) override {
    state_.next_in = reinterpret_cast<uint8_t*>(in.data());
    state_.avail_in = in.size();
    state_.next_out = reinterpret_cast<uint8_t*>(out.data());
    state_.avail_out = out.size();
    // The header is read apart, because only so may it lie across two reads.
    const int status =
        in_header_ ? isal_read_gzip_header(&state_, &header_) : isal_inflate(&state_);
    if (status == ISAL_INCORRECT_CHECKSUM) Fail("does not match its checksum");
    if (status < 0) Fail("is damaged");
    in_header_ &= status != ISAL_DECOMP_OK;
    in = in.last(state_.avail_in);
    out = out.last(state_.avail_out);
    return state_.block_state == ISAL_BLOCK_FINISH;
  }

 private:
  bool is_gzip_;
  bool in_header_ = false;
  isal_gzip_header header_;
  inflate_state state_;
};

class ZstdDecoder : public StreamDecoder {
 public:
  using StreamDecoder::StreamDecoder;

 protected:
  void Restart() override {
    if (context_ == nullptr) throw std::bad_alloc();
  }
  bool Step(std::span<char>& in, std::span<char>& out) override {
    ZSTD_inBuffer from = {in.data(), in.size(), 0};
    ZSTD_outBuffer to = {out.data(), out.size(), 0};
    const size_t status = ZSTD_decompressStream(context_.get(), &to, &from);
    if (ZSTD_getErrorCode(status) == ZSTD_error_frameParameter_windowTooLarge) {
      throw Error(Code::kLimit, "its zstd window is larger than the limit of 128 MiB")
          .At({file()})
          .Hint("unpack it first, with zstd -d --long=31");
    }
    if (ZSTD_getErrorCode(status) == ZSTD_error_checksum_wrong) Fail("does not match its checksum");
    if (ZSTD_isError(status) != 0) Fail("is damaged");
    in = in.subspan(from.pos);
    out = out.subspan(to.pos);
    return status == 0;
  }

 private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

class Bzip2Decoder : public StreamDecoder {
 public:
  using StreamDecoder::StreamDecoder;
  ~Bzip2Decoder() override { BZ2_bzDecompressEnd(&stream_); }

 protected:
  void Restart() override {
    BZ2_bzDecompressEnd(&stream_);
    if (BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK) throw std::bad_alloc();
  }
  bool Step(std::span<char>& in, std::span<char>& out) override {
    stream_.next_in = in.data();
    stream_.avail_in = in.size();
    stream_.next_out = out.data();
    stream_.avail_out = out.size();
    const int status = BZ2_bzDecompress(&stream_);
    if (status < 0) Fail("is damaged");
    in = in.last(stream_.avail_in);
    out = out.last(stream_.avail_out);
    return status == BZ_STREAM_END;
  }

 private:
  bz_stream stream_ = {};
};

}  // namespace

std::unique_ptr<Decoder> MakeDecoder(Compression compression, ByteSource packed, std::string file) {
  if (compression == Compression::kZstd)
    return std::make_unique<ZstdDecoder>(compression, std::move(packed), std::move(file));
  if (compression == Compression::kBzip2)
    return std::make_unique<Bzip2Decoder>(compression, std::move(packed), std::move(file));
  return std::make_unique<Inflater>(compression, std::move(packed), std::move(file));
}

Error DamagedData(Compression compression, std::string_view fault, const std::string& file) {
  return Error(Code::kInvalidData, "its {} data {}", CompressionName(compression), fault)
      .At({file})
      .Hint("copy or make the file again");
}

}  // namespace wharf
