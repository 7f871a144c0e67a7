#include "formats/avro/avro_format.h"

#include "base/random_id.h"
#include "formats/avro/avro_reader.h"
#include "formats/avro/container.h"
#include "formats/avro/row_encoder.h"
#include "formats/avro/schema_text.h"
#include "formats/gathered_output.h"

namespace wharf {
namespace avro {
namespace {

/// Smaller blocks compress badly, so smaller parts are gathered.
constexpr size_t kSmallestBlock = 32 * kKiB;

class Rows : public BytesPart {
 public:
  Rows(size_t rows, Buffer bytes, bool is_block)
      : BytesPart(rows, std::move(bytes)), is_block_(is_block) {}

  /// Whether the bytes are compressed, as a block of their own.
  bool is_block() const { return is_block_; }

 private:
  bool is_block_;
};

class Writer : public FileWriter {
 public:
  Writer(Output output, std::span<const TargetColumn> columns, const WriteOptions& options)
      : output_(std::move(output)), codec_(CodecOf(options)), sync_(RandomId()) {
    for (const TargetColumn& column : columns) nullable_.push_back(column.nullable);
    Buffer header;
    Header{SchemaText(columns, options.for_hive), codec_, sync_}.AppendTo(header, options.for_hive);
    output_.Write(header.view());
  }

  std::unique_ptr<Part> Encode(std::span<const Column> columns) const override {
    Buffer bytes = EncodeRows(columns, nullable_);
    const bool is_block = bytes.size() >= kSmallestBlock;
    Buffer compressed;
    if (is_block && Compress(codec_, bytes.view(), compressed).data() == compressed.data())
      bytes = std::move(compressed);
    return std::make_unique<Rows>(columns.front().size, std::move(bytes), is_block);
  }

  void Write(const Part& part) override {
    const auto& rows = static_cast<const Rows&>(part);
    if (rows.is_block()) {
      WriteGathered();
      return WriteBlock(rows.rows(), rows.All());
    }
    gathered_.Append(rows.All());
    gathered_rows_ += rows.rows();
    if (std::max(gathered_.size(), gathered_rows_ * nullable_.size()) >= kSmallestBlock)
      WriteGathered();
  }

  void Finish() override {
    WriteGathered();
    output_.Flush();
  }

 private:
  void WriteBlock(size_t rows, std::string_view stored) {
    Buffer counts;
    AppendLong(static_cast<int64_t>(rows), counts);
    AppendLong(std::ssize(stored), counts);
    output_.Write(counts.view());
    output_.Write(stored);
    output_.Write(sync_);
  }

  void WriteGathered() {
    if (gathered_rows_ == 0) return;
    Buffer compressed;
    WriteBlock(std::exchange(gathered_rows_, 0), Compress(codec_, gathered_.view(), compressed));
    gathered_ = {};
    output_.Flush();
  }

  GatheredOutput output_;
  Codec codec_;
  std::string sync_;
  std::vector<bool> nullable_;
  Buffer gathered_;
  size_t gathered_rows_ = 0;
};

class Avro : public Format {
 public:
  std::unique_ptr<FileReader> Open(InputFile file, const ReadOptions& options) const override {
    return OpenReader(file, options);
  }

  bool WritesDigits() const override { return false; }
  TargetColumn ColumnFor(const Field& field, const WriteOptions& /*options*/) const override {
    return avro::ColumnFor(field);
  }
  void CheckOptions(const WriteOptions& options) const override { CodecOf(options); }
  std::unique_ptr<FileWriter> Create(Output output, std::span<const TargetColumn> columns,
                                     const WriteOptions& options,
                                     size_t /*buffer_bytes*/) const override {
    return std::make_unique<Writer>(std::move(output), columns, options);
  }
};

}  // namespace
}  // namespace avro

const Format& AvroFormat() {
  static const avro::Avro kFormat;
  return kFormat;
}

}  // namespace wharf
