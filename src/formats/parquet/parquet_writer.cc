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
#include <unordered_set>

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

/// Whether the values of a flat column hardly repeat, so that building a dictionary is wasted.
bool IsMostlyDistinct(const arrow::ArrayData& array) {
  constexpr int64_t kEnoughToTell = 1000;
  const int64_t rows = std::min<int64_t>(array.length, 4096);
  const int width = array.type->byte_width();
  const bool is_text = arrow::is_binary_like(array.type->id());
  if (rows < kEnoughToTell || (!is_text && width < 4)) return false;
  std::unordered_set<std::string_view> distinct;
  int64_t present = 0;
  for (int64_t row = 0; row < rows; ++row) {
    if (array.IsNull(row)) continue;
    ++present;
    if (is_text) {
      const auto* offsets = array.GetValues<int32_t>(1);
      distinct.emplace(array.GetValues<char>(2) + offsets[row], offsets[row + 1] - offsets[row]);
    } else {
      distinct.emplace(array.GetValues<char>(1) + row * width, width);
    }
  }
  return present >= kEnoughToTell / 2 && std::ssize(distinct) * 100 > present * 98;
}

class ArrowPart : public Part {
 public:
  explicit ArrowPart(std::shared_ptr<arrow::RecordBatch> batch)
      : Part(batch->num_rows(), arrow::util::TotalBufferSize(*batch)), batch_(std::move(batch)) {}

  const arrow::RecordBatch& batch() const { return *batch_; }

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
    const arrow::RecordBatch& batch = static_cast<const ArrowPart&>(part).batch();
    if (writer_ == nullptr) Start(&batch);
    if (buffered_bytes_ >= row_group_bytes_) {
      CheckWritten(writer_->NewBufferedRowGroup());
      buffered_bytes_ = 0;
    }
    CheckWritten(writer_->WriteRecordBatch(batch));
    buffered_bytes_ += part.bytes();
  }

  void Finish() override {
    if (writer_ == nullptr) Start(nullptr);
    CheckWritten(writer_->Close());
  }

 private:
  static void CheckWritten(const arrow::Status& status) {
    if (!status.ok()) throw Error(Code::kIo, "{}", status.message());
  }

  /// Encodings are chosen by the look of the `first` rows, if there are any.
  void Start(const arrow::RecordBatch* first) {
    parquet::WriterProperties::Builder properties;
    properties.compression(codec_)->enable_store_decimal_as_integer()->enable_page_checksum();
    properties.memory_pool(arrow::system_memory_pool())->max_row_group_length(INT32_MAX);
    for (int i = 0; first != nullptr && i < first->num_columns(); ++i) {
      if (IsMostlyDistinct(*first->column_data(i)))
        properties.disable_dictionary(first->column_name(i));
    }
    parquet::ArrowWriterProperties::Builder arrow_properties;
    arrow_properties.set_use_threads(true);
    auto writer = parquet::arrow::FileWriter::Open(*schema_, arrow::system_memory_pool(),
                                                   AsArrowStream(output_), properties.build(),
                                                   arrow_properties.build());
    CheckWritten(writer.status());
    writer_ = std::move(*writer);
  }

  Output output_;
  parquet::Compression::type codec_;
  size_t row_group_bytes_;
  std::shared_ptr<arrow::Schema> schema_;
  std::unique_ptr<parquet::arrow::FileWriter> writer_;
  size_t buffered_bytes_ = 0;
};

}  // namespace

TargetColumn ParquetFormat::ColumnFor(const Field& field) const {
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
