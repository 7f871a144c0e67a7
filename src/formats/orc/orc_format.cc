#include "formats/orc/orc_format.h"

#include <algorithm>

#include "formats/gathered_output.h"
#include "formats/orc/column_encoder.h"
#include "formats/orc/orc_reader.h"
#include "formats/orc/run_encoder.h"
#include "formats/stored_values.h"

namespace wharf {
namespace orc {
namespace {

constexpr size_t kBlockSize = 256 * kKiB;
/// Smaller pieces of a stream are gathered until they are this large.
constexpr size_t kGatheredBytes = 64 * kKiB;

Compression CompressionOf(const WriteOptions& options) {
  using enum Compression;
  static constexpr auto kNames =
      std::to_array<std::string_view>({"snappy", "zstd", "zlib", "gzip", "lz4", "none"});
  static constexpr std::array kCodecs = {kSnappy, kZstd, kZlib, kZlib, kLz4, kNone};
  return kCodecs[ChooseCompression("ORC", kNames, options)];
}

/// One stream of the stripe that is being written.
class StreamWriter {
 public:
  void Add(const ColumnRun::Piece& piece, BlockCodec& codec) {
    if (piece.is_compressed) {
      Seal(codec);
      return blocks_.Append(piece.bytes.view());
    }
    waiting_.Append(piece.bytes.view());
    if (waiting_.size() >= kGatheredBytes) Seal(codec);
  }

  /// Takes a byte for each bit. Those that do not fill a byte wait for the next ones.
  void AddBits(std::string_view flags, BlockCodec& codec) {
    flags_.Append(flags);
    const size_t whole = flags_.size() / 8 * 8;
    AppendBitRuns(flags_.view().substr(0, whole), waiting_);
    std::memmove(flags_.data(), flags_.data() + whole, flags_.size() - whole);
    flags_.Resize(flags_.size() - whole);
    Add({}, codec);
  }

  size_t Bytes() const { return blocks_.size() + waiting_.capacity() + flags_.capacity(); }

  Buffer Finish(BlockCodec& codec) {
    AppendBitRuns(std::exchange(flags_, {}).view(), waiting_);
    Seal(codec);
    waiting_ = {};
    return std::exchange(blocks_, Buffer(blocks_.size() + blocks_.size() / 16));
  }

 private:
  void Seal(BlockCodec& codec) {
    codec.AppendBlocks(waiting_.view(), blocks_);
    waiting_.Resize(0);
  }

  Buffer flags_;
  Buffer waiting_;
  Buffer blocks_;
};

struct ColumnWriter {
  TypeKind kind;
  std::array<StreamWriter, kStreamKinds> streams;
  Statistics of_stripe;
  Statistics of_file;

  void Add(const ColumnRun& run, BlockCodec& codec) {
    // A stripe has no stream of presence until its first NULL.
    uint64_t unmarked = 0;
    if (of_stripe.has_null != run.statistics.has_null)
      unmarked = of_stripe.has_null ? run.rows : of_stripe.values;
    for (size_t some = 0; unmarked > 0; unmarked -= some) {
      some = std::min<uint64_t>(unmarked, kGatheredBytes);
      streams[kPresent].AddBits(std::string(some, 1), codec);
    }
    for (size_t i = 0; i < streams.size(); ++i) {
      if (run.streams[i].bytes.size() == 0) continue;
      if (i == kPresent || kind == TypeKind::kBoolean) {
        streams[i].AddBits(run.streams[i].bytes.view(), codec);
      } else {
        streams[i].Add(run.streams[i], codec);
      }
    }
    of_stripe.Add(run.statistics);
  }

  /// Readers want the streams of a type even where they are empty.
  bool Has(StreamKind stream) const {
    const bool is_collection = kind == TypeKind::kList || kind == TypeKind::kMap;
    switch (stream) {
      case kPresent:
        return of_stripe.has_null;
      case kData:
        return !is_collection && kind != TypeKind::kStruct;
      case kLength:
        return is_collection || kind == TypeKind::kString || kind == TypeKind::kBinary;
      default:
        return kind == TypeKind::kDecimal || kind == TypeKind::kTimestamp ||
               kind == TypeKind::kInstant;
    }
  }

  Encoding StoredAs() const {
    const bool has_integers = kind != TypeKind::kBoolean && kind != TypeKind::kByte &&
                              kind != TypeKind::kFloat && kind != TypeKind::kDouble &&
                              kind != TypeKind::kStruct;
    return has_integers ? Encoding::kDirectV2 : Encoding::kDirect;
  }
};

using Runs = PiecesPart<ColumnRun>;

class Writer : public FileWriter {
 public:
  Writer(Output output, std::span<const TargetColumn> columns, const WriteOptions& options,
         size_t buffer_bytes)
      : output_(std::move(output)),
        compression_(CompressionOf(options)),
        codec_(compression_, kBlockSize),
        buffer_bytes_(buffer_bytes) {
    FieldType root = FieldType::Of(Kind::kStruct);
    for (const TargetColumn& column : columns) root.children.push_back({column.name, column.type});
    std::vector<MessageBuilder> types;
    AddColumn(root, types);
    for (const MessageBuilder& type : types) footer_.Child(FooterField::kTypes, type);
    output_.Write(kMagic);
  }

  std::unique_ptr<Part> Encode(std::span<const Column> columns) const override {
    BlockCodec codec(compression_, kBlockSize);
    const size_t rows = columns.front().size;
    std::vector<ColumnRun> runs;
    runs.push_back({.rows = rows, .statistics = {rows}});
    for (const Column& column : columns) EncodeColumn(column, codec, runs);
    size_t bytes = runs.size() * sizeof(ColumnRun);
    for (const ColumnRun& run : runs) {
      for (const ColumnRun::Piece& piece : run.streams) bytes += piece.bytes.capacity();
    }
    return std::make_unique<Runs>(rows, bytes, std::move(runs));
  }

  void Write(const Part& part) override {
    size_t held = 0;
    for (size_t i = 0; i < columns_.size(); ++i) {
      columns_[i].Add(static_cast<const Runs&>(part).pieces()[i], codec_);
      for (const StreamWriter& stream : columns_[i].streams) held += stream.Bytes();
    }
    if (EndsRowGroup(columns_.front().of_stripe.values, held, buffer_bytes_)) EndStripe();
  }

  void Finish() override {
    if (columns_.front().of_stripe.values > 0) EndStripe();
    footer_.Number(FooterField::kHeaderLength, kMagic.size())
        .Number(FooterField::kContentLength, output_.size())
        .Number(FooterField::kRows, columns_.front().of_file.values)
        .Number(FooterField::kRowIndexStride, 0)
        .Number(FooterField::kCalendar, std::to_underlying(Calendar::kProlepticGregorian));
    for (const ColumnWriter& column : columns_)
      footer_.Child(FooterField::kStatistics, column.of_file.Describe(column.kind));
    const size_t metadata_size = WriteMessage(stripe_statistics_);

    constexpr int kHasUtcStatistics = 6;
    MessageBuilder postscript;
    postscript.Number(PostScriptField::kFooterLength, WriteMessage(footer_))
        .Number(PostScriptField::kCompression, std::to_underlying(compression_))
        .Number(PostScriptField::kBlockSize, kBlockSize)
        .Packed(PostScriptField::kVersion, {0, 12})
        .Number(PostScriptField::kMetadataLength, metadata_size)
        .Number(PostScriptField::kWriterVersion, kHasUtcStatistics)
        .Bytes(PostScriptField::kMagic, kMagic);
    output_.Write(postscript.view());
    output_.Write(std::string(1, static_cast<char>(postscript.view().size())));
    output_.Flush();
  }

 private:
  void AddColumn(const FieldType& type, std::vector<MessageBuilder>& types) {
    const size_t id = columns_.size();
    columns_.emplace_back(KindOf(type));
    types.emplace_back().Number(TypeField::kKind, std::to_underlying(KindOf(type)));
    std::vector<uint64_t> children;
    for (const Field& child : type.children) {
      children.push_back(columns_.size());
      AddColumn(child.type, types);
      if (type.kind == Kind::kStruct) types[id].Bytes(TypeField::kNames, child.name);
    }
    types[id].Packed(TypeField::kSubtypes, children);
    if (type.kind == Kind::kDecimal)
      types[id].Number(TypeField::kPrecision, type.precision).Number(TypeField::kScale, type.scale);
  }

  /// Returns its size in the file.
  size_t WriteMessage(const MessageBuilder& message) {
    Buffer blocks;
    codec_.AppendBlocks(message.view(), blocks);
    output_.Write(blocks.view());
    return blocks.size();
  }

  void EndStripe() {
    MessageBuilder stripe;
    const uint64_t start = output_.size();
    stripe.Number(StripeField::kOffset, start)
        .Number(StripeField::kIndexLength, 0)
        .Number(StripeField::kRows, columns_.front().of_stripe.values);
    MessageBuilder footer;
    MessageBuilder statistics;
    for (size_t id = 0; id < columns_.size(); ++id) {
      ColumnWriter& column = columns_[id];
      for (const StreamKind kind : {kPresent, kData, kLength, kSecondary}) {
        if (!column.Has(kind)) continue;
        const Buffer blocks = column.streams[kind].Finish(codec_);
        output_.Write(blocks.view());
        footer.Child(StripeFooterField::kStreams, MessageBuilder()
                                                      .Number(StreamField::kKind, kind)
                                                      .Number(StreamField::kColumn, id)
                                                      .Number(StreamField::kLength, blocks.size()));
      }
      footer.Child(
          StripeFooterField::kEncodings,
          MessageBuilder().Number(EncodingField::kKind, std::to_underlying(column.StoredAs())));
      statistics.Child(1, column.of_stripe.Describe(column.kind));
      column.of_file.Add(std::exchange(column.of_stripe, {}));
    }
    footer.Bytes(StripeFooterField::kTimeZone, "GMT");
    stripe.Number(StripeField::kDataLength, output_.size() - start);
    stripe.Number(StripeField::kFooterLength, WriteMessage(footer));
    footer_.Child(FooterField::kStripes, stripe);
    stripe_statistics_.Child(1, statistics);
    output_.Flush();
  }

  GatheredOutput output_;
  Compression compression_;
  BlockCodec codec_;
  size_t buffer_bytes_;
  std::vector<ColumnWriter> columns_;
  MessageBuilder footer_;
  MessageBuilder stripe_statistics_;
};

class Orc : public Format {
 public:
  std::unique_ptr<FileReader> Open(InputFile file, const ReadOptions& options) const override {
    return OpenReader(file, options);
  }

  bool WritesDigits() const override { return false; }
  TargetColumn ColumnFor(const Field& field, const WriteOptions& /*options*/) const override {
    const FieldType type = StorableType(field.type);
    return {
        .name = field.name, .type = type, .native_type = type.Name(), .nullable = field.nullable};
  }
  void CheckOptions(const WriteOptions& options) const override { CompressionOf(options); }
  std::unique_ptr<FileWriter> Create(Output output, std::span<const TargetColumn> columns,
                                     const WriteOptions& options,
                                     size_t buffer_bytes) const override {
    return std::make_unique<Writer>(std::move(output), columns, options, buffer_bytes);
  }
};

}  // namespace
}  // namespace orc

const Format& OrcFormat() {
  static const orc::Orc kFormat;
  return kFormat;
}

}  // namespace wharf
