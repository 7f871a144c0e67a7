#include <arrow/array/data.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <arrow/util/byte_size.h>
#include <parquet/arrow/writer.h>
#include <parquet/properties.h>

#include <algorithm>
#include <array>
#include <vector>

#include "base/strings.h"
#include "base/units.h"
#include "formats/arrow/arrow_io.h"
#include "formats/arrow/arrow_status.h"
#include "formats/arrow/to_arrow.h"
#include "formats/parquet/parquet_format.h"

namespace wharf {
namespace {

parquet::Compression::type CodecNamed(const std::string& name) {
  using Codec = parquet::Compression;
  static constexpr auto kCodecs =
      std::to_array<std::pair<std::string_view, Codec::type>>({{"", Codec::SNAPPY},
                                                               {"snappy", Codec::SNAPPY},
                                                               {"zstd", Codec::ZSTD},
                                                               {"gzip", Codec::GZIP},
                                                               {"lz4", Codec::LZ4},
                                                               {"brotli", Codec::BROTLI},
                                                               {"none", Codec::UNCOMPRESSED}});
  for (const auto& [known, codec] : kCodecs) {
    if (known == name) return codec;
  }
  throw Error(Code::kUsage, "{} is not a compression of Parquet", Quoted(name))
      .Hint("use snappy, zstd, gzip, lz4, brotli or none");
}

/// Encodings are chosen by the look of this many rows.
constexpr int64_t kSampleRows = 4096;

/// Whether the values of a flat column hardly repeat, so that building a dictionary is wasted.
bool IsMostlyDistinct(const arrow::RecordBatchVector& sample, int column) {
  constexpr int64_t kEnoughToTell = 300;
  std::vector<size_t> hashes;
  for (const auto& batch : sample) {
    const arrow::ArrayData& array = *batch->column_data(column);
    const int width = array.type->byte_width();
    const bool is_text = arrow::is_binary_like(array.type->id());
    if (!is_text && width < 4) return false;
    for (int64_t row = 0; row < array.length && std::ssize(hashes) < kSampleRows; ++row) {
      if (array.IsNull(row)) continue;
      const auto* offsets = array.GetValues<int32_t>(1);
      hashes.push_back(std::hash<std::string_view>()(
          is_text ? std::string_view(array.GetValues<char>(2) + offsets[row],
                                     offsets[row + 1] - offsets[row])
                  : std::string_view(array.GetValues<char>(1) + row * width, width)));
    }
  }
  std::ranges::sort(hashes);
  const auto present = std::ssize(hashes);
  // Among n values drawn from d distinct ones about n * n / 2d repeat, so this asks for d > 20,000.
  return present >= kEnoughToTell &&
         std::ssize(std::ranges::unique(hashes)) < present * present / 40'000;
}

class ArrowPart : public Part {
 public:
  explicit ArrowPart(std::shared_ptr<arrow::RecordBatch> batch)
      : Part(batch->num_rows(), arrow::util::TotalBufferSize(*batch)), batch_(std::move(batch)) {}

  const std::shared_ptr<arrow::RecordBatch>& batch() const { return batch_; }

 private:
  std::shared_ptr<arrow::RecordBatch> batch_;
};

class ParquetWriter : public FileWriter {
 public:
  ParquetWriter(Output output, std::span<const TargetColumn> columns, const WriteOptions& options,
                size_t buffer_bytes)
      : output_(std::move(output)),
        codec_(CodecNamed(options.compression)),
        row_group_bytes_(std::min(buffer_bytes, 128 * kMiB)) {
    arrow::FieldVector fields;
    for (const TargetColumn& column : columns) {
      fields.push_back(arrow::field(column.name, ToArrowType(column.type),
                                    column.nullable || column.type.kind == Kind::kNull));
    }
    schema_ = arrow::schema(std::move(fields));
  }

  std::unique_ptr<Part> Encode(std::span<const Column> columns) const override {
    arrow::ArrayDataVector arrays;
    for (int i = 0; i < schema_->num_fields(); ++i)
      arrays.push_back(ToArrow(columns[i], schema_->field(i)->type()));
    const auto rows = static_cast<int64_t>(columns.front().size);
    return std::make_unique<ArrowPart>(arrow::RecordBatch::Make(schema_, rows, std::move(arrays)));
  }

  void Write(const Part& part) override {
    const auto& batch = static_cast<const ArrowPart&>(part).batch();
    if (writer_ != nullptr && buffered_bytes_ >= row_group_bytes_) {
      CheckWritten(writer_->NewBufferedRowGroup());
      buffered_bytes_ = 0;
    }
    buffered_bytes_ += part.bytes();
    if (writer_ != nullptr) return CheckWritten(writer_->WriteRecordBatch(*batch));
    sample_.push_back(batch);
    sample_rows_ += batch->num_rows();
    if (sample_rows_ >= kSampleRows || buffered_bytes_ >= row_group_bytes_ / 4) Start();
  }

  void Finish() override {
    if (writer_ == nullptr) Start();
    CheckWritten(writer_->Close());
  }

 private:
  static void CheckWritten(const arrow::Status& status) {
    if (!status.ok()) throw Error(Code::kIo, "{}", status.message());
  }

  /// Opens the file with encodings that suit the sample, and writes that.
  void Start() {
    parquet::WriterProperties::Builder properties;
    properties.compression(codec_)->enable_store_decimal_as_integer()->enable_page_checksum();
    properties.memory_pool(arrow::system_memory_pool())->max_row_group_length(INT32_MAX);
    for (int i = 0; i < schema_->num_fields(); ++i) {
      if (IsMostlyDistinct(sample_, i)) properties.disable_dictionary(schema_->field(i)->name());
    }
    parquet::ArrowWriterProperties::Builder arrow_properties;
    arrow_properties.set_use_threads(true);
    auto writer = parquet::arrow::FileWriter::Open(*schema_, arrow::system_memory_pool(),
                                                   AsArrowStream(output_), properties.build(),
                                                   arrow_properties.build());
    CheckWritten(writer.status());
    writer_ = std::move(*writer);
    for (const auto& batch : std::exchange(sample_, {}))
      CheckWritten(writer_->WriteRecordBatch(*batch));
  }

  Output output_;
  parquet::Compression::type codec_;
  size_t row_group_bytes_;
  std::shared_ptr<arrow::Schema> schema_;
  std::unique_ptr<parquet::arrow::FileWriter> writer_;
  size_t buffered_bytes_ = 0;
  arrow::RecordBatchVector sample_;
  int64_t sample_rows_ = 0;
};

}  // namespace

TargetColumn ParquetFormat::ColumnFor(const Field& field, const WriteOptions& /*options*/) const {
  const FieldType type = ArrowStorableType(field.type);
  return {.name = field.name,
          .type = type,
          .native_type = type.Name(),
          .nullable = field.nullable,
          .check = CheckArrowRange};
}

void ParquetFormat::CheckOptions(const WriteOptions& options) const {
  CodecNamed(options.compression);
  if (options.delimiter) throw Error(Code::kUsage, "--to-delimiter does not apply to Parquet");
}

std::unique_ptr<FileWriter> ParquetFormat::Create(Output output,
                                                  std::span<const TargetColumn> columns,
                                                  const WriteOptions& options,
                                                  size_t buffer_bytes) const {
  return std::make_unique<ParquetWriter>(std::move(output), columns, options, buffer_bytes);
}

}  // namespace wharf
