#include <arrow/type.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/schema.h>
#include <parquet/file_writer.h>
#include <parquet/properties.h>

#include <algorithm>
#include <array>
#include <vector>

#include "base/units.h"
#include "formats/arrow/arrow_io.h"
#include "formats/arrow/arrow_status.h"
#include "formats/arrow/to_arrow.h"
#include "formats/gathered_output.h"
#include "formats/parquet/column_chunk.h"
#include "formats/parquet/parquet_format.h"
#include "formats/stored_values.h"

namespace wharf {
namespace {

arrow::Compression::type CompressionOf(const WriteOptions& options) {
  using enum arrow::Compression::type;
  static constexpr auto kNames =
      std::to_array<std::string_view>({"snappy", "zstd", "gzip", "lz4", "brotli", "none"});
  static constexpr std::array kCodecs = {SNAPPY, ZSTD, GZIP, LZ4, BROTLI, UNCOMPRESSED};
  return kCodecs[ChooseCompression("Parquet", kNames, options)];
}

using LeafRuns = PiecesPart<LeafRun>;

/// The library describes the file. The pages are made here, since it would make all of a column's
/// on one thread.
class ParquetWriter : public FileWriter {
 public:
  ParquetWriter(Output output, std::span<const TargetColumn> columns, const WriteOptions& options,
                size_t buffer_bytes)
      : output_(std::move(output)),
        compression_(CompressionOf(options)),
        buffer_bytes_(buffer_bytes),
        encoder_(compression_) {
    parquet::WriterProperties::Builder builder;
    parquet::ArrowWriterProperties::Builder forms;
    if (options.for_hive) {
      forms.enable_deprecated_int96_timestamps();
      // Otherwise Hive would shift times by its own zone, and count old days as Julian.
      remarks_ =
          arrow::key_value_metadata({"writer.time.zone", "writer.date.proleptic"}, {"UTC", "true"});
    } else {
      builder.enable_store_decimal_as_integer();
    }
    const auto properties = builder.compression(compression_)->build();
    Check(parquet::arrow::ToParquetSchema(ToArrowSchema(columns).get(), *properties, *forms.build(),
                                          &schema_));
    metadata_ = parquet::FileMetaDataBuilder::Make(schema_.get(), properties);
    for (int i = 0; i < schema_->num_columns(); ++i) chunks_.emplace_back(*schema_->Column(i));
    output_.Write("PAR1");
  }

  std::unique_ptr<Part> Encode(std::span<const Column> columns) const override {
    PageEncoder encoder(compression_);
    std::vector<LeafRun> runs;
    runs.reserve(chunks_.size());
    size_t bytes = 0;
    for (int i = 0; i < std::ssize(columns); ++i) {
      Shred(columns[i], schema_->group_node()->field(i)->is_optional(),
            [&](LeafValues levels, const Column& values) {
              const LeafRun& run =
                  runs.emplace_back(*schema_->Column(static_cast<int>(runs.size())),
                                    std::move(levels), values, encoder);
              bytes += sizeof run + run.values.Bytes() + run.page.bytes.size();
            });
    }
    return std::make_unique<LeafRuns>(columns.front().size, bytes, std::move(runs));
  }

  void Write(const Part& part) override {
    const std::span<const LeafRun> runs = static_cast<const LeafRuns&>(part).pieces();
    size_t held = 0;
    for (size_t i = 0; i < chunks_.size(); ++i) {
      chunks_[i].Add(runs[i], encoder_);
      held += chunks_[i].Bytes();
    }
    rows_ += part.rows();
    if (EndsRowGroup(rows_, held, buffer_bytes_)) EndRowGroup();
  }

  void Finish() override {
    if (rows_ > 0) EndRowGroup();
    const auto footer = AsArrowStream([&](std::string_view bytes) { output_.Write(bytes); });
    try {
      parquet::WriteFileMetaData(*metadata_->Finish(remarks_), footer.get());
    } catch (const parquet::ParquetStatusException& error) {
      Check(error.status());
    }
    output_.Flush();
  }

 private:
  void EndRowGroup() {
    parquet::RowGroupMetaDataBuilder& group = *metadata_->AppendRowGroup();
    group.set_num_rows(static_cast<int64_t>(std::exchange(rows_, 0)));
    int64_t uncompressed = 0;
    for (ColumnChunk& chunk : chunks_) {
      uncompressed +=
          chunk.Finish([&](std::string_view bytes) { output_.Write(bytes); },
                       static_cast<int64_t>(output_.size()), encoder_, *group.NextColumnChunk());
    }
    group.Finish(uncompressed);
    output_.Flush();
    encoder_ = PageEncoder(compression_);
  }

  GatheredOutput output_;
  arrow::Compression::type compression_;
  size_t buffer_bytes_;
  PageEncoder encoder_;
  std::shared_ptr<parquet::SchemaDescriptor> schema_;
  std::unique_ptr<parquet::FileMetaDataBuilder> metadata_;
  std::shared_ptr<const arrow::KeyValueMetadata> remarks_;
  std::vector<ColumnChunk> chunks_;
  size_t rows_ = 0;
};

}  // namespace

TargetColumn ParquetFormat::ColumnFor(const Field& field, const WriteOptions& /*options*/) const {
  return ArrowColumnFor(field);
}

void ParquetFormat::CheckOptions(const WriteOptions& options) const { CompressionOf(options); }

std::unique_ptr<FileWriter> ParquetFormat::Create(Output output,
                                                  std::span<const TargetColumn> columns,
                                                  const WriteOptions& options,
                                                  size_t buffer_bytes) const {
  return std::make_unique<ParquetWriter>(std::move(output), columns, options, buffer_bytes);
}

}  // namespace wharf
