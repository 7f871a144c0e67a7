#include <arrow/array/array_base.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/column_page.h>
#include <parquet/column_reader.h>
#include <parquet/size_statistics.h>

#include <algorithm>

#include "base/units.h"
#include "formats/arrow/arrow_io.h"
#include "formats/arrow/arrow_status.h"
#include "formats/arrow/from_arrow.h"
#include "formats/column_builder.h"
#include "formats/parquet/int96.h"
#include "formats/parquet/parquet_format.h"
#include "formats/parquet/row_group_bounds.h"
#include "types/names.h"

namespace wharf {
namespace {

/// Runs `action`, and puts any failure of it down to the file.
template <typename Action>
auto ReadingParquet(const std::string& name, Action action) {
  return Reading("Parquet", {name}, [&] {
    try {
      return action();
    } catch (const parquet::ParquetStatusException& error) {
      Check(error.status());
      throw;
    }
  });
}

parquet::ArrowReaderProperties ArrowProperties(arrow::TimeUnit::type int96_unit) {
  parquet::ArrowReaderProperties properties;
  properties.set_pre_buffer(false);
  properties.set_coerce_int96_timestamp_unit(int96_unit);
  properties.set_arrow_extensions_enabled(true);
  return properties;
}

parquet::arrow::SchemaManifest Manifest(const parquet::FileMetaData& metadata,
                                        arrow::TimeUnit::type int96_unit) {
  parquet::arrow::SchemaManifest manifest;
  Check(parquet::arrow::SchemaManifest::Make(metadata.schema(), metadata.key_value_metadata(),
                                             ArrowProperties(int96_unit), &manifest));
  return manifest;
}

/// The columns of the file that make up one field of its schema.
struct Leaves {
  std::vector<int> indexes;
  bool has_int96 = false;
};

/// A file that is open for one pass.
struct OpenFile {
  std::string name;
  std::shared_ptr<arrow::io::RandomAccessFile> bytes;
  std::shared_ptr<parquet::FileMetaData> metadata;

  explicit OpenFile(const InputFile& file) : name(file.name), bytes(AsArrowFile(file.open())) {
    metadata = parquet::ReadMetaData(bytes);
  }

  std::unique_ptr<parquet::arrow::FileReader> NewReader(arrow::TimeUnit::type int96_unit) const {
    // Pages are streamed, so that memory does not follow the size of a row group. Arrow's default
    // allocator asks for huge pages, and clearing those costs more than decoding does.
    parquet::ReaderProperties properties(arrow::system_memory_pool());
    properties.enable_buffered_stream();
    properties.set_buffer_size(16 * kKiB);
    properties.set_page_checksum_verification(true);
    return Unwrap(parquet::arrow::FileReader::Make(
        arrow::system_memory_pool(), parquet::ParquetFileReader::Open(bytes, properties, metadata),
        ArrowProperties(int96_unit)));
  }
};

/// The length of the longest text in a column's dictionary; 0 without one.
size_t LongestEntry(parquet::RowGroupReader& group, int leaf) {
  const auto pages = group.GetColumnPageReader(leaf);
  const auto page = pages->NextPage();
  if (page == nullptr || page->type() != parquet::PageType::DICTIONARY_PAGE) return 0;
  size_t longest = 0;
  uint32_t length = 0;
  for (size_t at = 0; std::cmp_less_equal(at + sizeof length, page->size());
       at += sizeof length + length) {
    std::memcpy(&length, page->data() + at, sizeof length);
    longest = std::max<size_t>(longest, length);
  }
  return longest;
}

/// How many rows of a row group make about `batch_bytes` once decoded.
int64_t RowsPerBatch(parquet::RowGroupReader& group, std::span<const int> leaves,
                     size_t batch_bytes) {
  const parquet::RowGroupMetaData& metadata = *group.metadata();
  double bytes = 1;
  for (const int leaf : leaves) {
    const auto chunk = metadata.ColumnChunk(leaf);
    const auto values = static_cast<double>(chunk->num_values());
    bytes += std::max(8 * values, static_cast<double>(chunk->total_uncompressed_size()));
    if (chunk->type() != parquet::Type::BYTE_ARRAY) continue;
    // A dictionary makes a column small on disk however long its texts are.
    const auto sizes = chunk->size_statistics();
    if (sizes != nullptr && sizes->unencoded_byte_array_data_bytes) {
      const int64_t hidden =
          sizes->unencoded_byte_array_data_bytes.value_or(0) - chunk->total_uncompressed_size();
      bytes += static_cast<double>(std::max<int64_t>(hidden, 0));
    } else if (std::ranges::any_of(chunk->encodings(), parquet::IsDictionaryIndexEncoding)) {
      constexpr double kWorstCaseAllowance = 16;
      // A small chunk is not worth a look, since even at its worst it fits.
      const bool is_small = values * static_cast<double>(chunk->total_uncompressed_size()) <
                            static_cast<double>(batch_bytes);
      if (!is_small)
        bytes += values * static_cast<double>(LongestEntry(group, leaf)) / kWorstCaseAllowance;
    }
  }
  const double rows =
      static_cast<double>(metadata.num_rows()) * static_cast<double>(batch_bytes) / bytes;
  return static_cast<int64_t>(std::clamp(rows, 1.0, 32768.0));
}

/// What the splits of one scan share.
struct Pass {
  OpenFile file;
  const Schema& schema;
  const std::vector<Leaves>& leaves;
  bool binary_as_string;
  ScanOptions options;
};

class RowGroupSplit : public SourceSplit {
 public:
  RowGroupSplit(std::shared_ptr<const Pass> pass, int row_group, uint64_t first_row)
      : pass_(std::move(pass)),
        row_group_(row_group),
        next_row_(first_row),
        rows_left_(pass_->file.metadata->RowGroup(row_group)->num_rows()) {}

  std::optional<Batch> NextBatch() override {
    if (rows_left_ == 0) return std::nullopt;
    return ReadingParquet(pass_->file.name, [&] { return ReadBatch(); });
  }

 private:
  struct Stream {
    std::unique_ptr<parquet::arrow::FileReader> file;
    std::unique_ptr<arrow::RecordBatchReader> batches;
  };

  void OpenStreams() {
    std::vector<int> wanted;
    std::vector<int> with_int96;
    for (size_t i = 0; i < pass_->leaves.size(); ++i) {
      if (!pass_->options.wanted[i]) continue;
      wanted.append_range(pass_->leaves[i].indexes);
      if (pass_->leaves[i].has_int96) with_int96.append_range(pass_->leaves[i].indexes);
    }
    coarse_.file = pass_->file.NewReader(arrow::TimeUnit::MILLI);
    const int64_t rows = RowsPerBatch(*coarse_.file->parquet_reader()->RowGroup(row_group_), wanted,
                                      pass_->options.batch_bytes);
    const auto start = [&](Stream& stream, const std::vector<int>& leaves) {
      stream.file->set_batch_size(rows);
      stream.batches = Unwrap(stream.file->GetRecordBatchReader({row_group_}, leaves));
    };
    start(coarse_, wanted);
    if (with_int96.empty()) return;
    fine_.file = pass_->file.NewReader(arrow::TimeUnit::NANO);
    start(fine_, with_int96);
  }

  std::shared_ptr<arrow::RecordBatch> Next(const Stream& stream) const {
    auto batch = Unwrap(stream.batches->Next());
    if (batch == nullptr || batch->num_rows() > rows_left_) {
      throw Damage("a row group does not have the rows that it claims");
    }
    Check(batch->Validate());
    return batch;
  }

  Batch ReadBatch() {
    if (coarse_.file == nullptr) OpenStreams();
    const auto coarse = Next(coarse_);
    const auto fine = fine_.file == nullptr ? nullptr : Next(fine_);
    Batch batch = {.rows = static_cast<size_t>(coarse->num_rows()),
                   .source = pass_->file.name,
                   .is_text = false,
                   .first_line = next_row_};
    std::vector<Findings> findings(pass_->schema.size());
    int coarse_index = 0;
    int fine_index = 0;
    for (size_t i = 0; i < pass_->schema.size(); ++i) {
      Column& column = batch.columns.emplace_back(FieldType(), batch.rows);
      if (!pass_->options.wanted[i]) continue;
      const auto next = [&](const arrow::RecordBatch& from, int& index) {
        return FromArrow(from.column_data(index++), pass_->binary_as_string, findings[i]);
      };
      column = next(*coarse, coarse_index);
      if (pass_->leaves[i].has_int96) column = JoinInt96(column, next(*fine, fine_index));
    }
    const double share =
        static_cast<double>(batch.rows) /
        static_cast<double>(std::max<int64_t>(pass_->file.metadata->num_rows(), 1));
    batch.source_bytes =
        static_cast<uint64_t>(share * static_cast<double>(Unwrap(pass_->file.bytes->GetSize())));
    next_row_ += batch.rows;
    rows_left_ -= coarse->num_rows();
    SetAsideRows(findings, pass_->schema, batch);
    return batch;
  }

  std::shared_ptr<const Pass> pass_;
  int row_group_;
  uint64_t next_row_;
  int64_t rows_left_;
  Stream coarse_;
  Stream fine_;  ///< The second reading of INT96 columns.
};

class ParquetScan : public Scan {
 public:
  explicit ParquetScan(std::shared_ptr<const Pass> pass)
      : pass_(std::move(pass)), next_(pass_->options.stretch.from.value_or(Bookmark())) {}

  std::unique_ptr<SourceSplit> NextSplit() override {
    const parquet::FileMetaData& metadata = *pass_->file.metadata;
    while (next_.offset <
           std::min<uint64_t>(metadata.num_row_groups(), pass_->options.stretch.end_offset)) {
      const auto index = static_cast<int>(next_.offset++);
      const auto group = metadata.RowGroup(index);
      const uint64_t first_row = std::exchange(next_.line, next_.line + group->num_rows());
      if (!ReadingParquet(pass_->file.name, [&] { return IsRuledOut(*group); })) {
        next_.bytes += group->total_compressed_size() > 0 ? group->total_compressed_size()
                                                          : group->total_byte_size();
        return std::make_unique<RowGroupSplit>(pass_, index, first_row);
      }
    }
    return nullptr;
  }
  std::optional<Bookmark> Tell() const override { return next_; }

 private:
  bool IsRuledOut(const parquet::RowGroupMetaData& group) const {
    return std::ranges::any_of(pass_->options.bounds, [&](const Bound& bound) {
      const FieldType& type = pass_->schema[bound.field].type;
      const Leaves& leaves = pass_->leaves[bound.field];
      return !type.IsNested() && !leaves.has_int96 &&
             IsOutside(*group.ColumnChunk(leaves.indexes.front()), type, bound);
    });
  }

  std::shared_ptr<const Pass> pass_;
  Bookmark next_;
};

class ParquetReader : public FileReader {
 public:
  ParquetReader(InputFile input, const ReadOptions& options)
      : input_(std::move(input)), binary_as_string_(options.binary_as_string) {
    const OpenFile file(input_);
    const auto coarse = Manifest(*file.metadata, arrow::TimeUnit::MILLI);
    std::optional<parquet::arrow::SchemaManifest> fine;
    for (const parquet::arrow::SchemaField& top : coarse.schema_fields) {
      CollectLeaves(top, *file.metadata->schema(), leaves_.emplace_back());
      FieldType type = FromArrowType(*top.field->type(), binary_as_string_);
      if (leaves_.back().has_int96) {
        if (!fine) fine = Manifest(*file.metadata, arrow::TimeUnit::NANO);
        const arrow::Field& in_nanos = *fine->schema_fields[schema_.size()].field;
        type = Int96Type(type, FromArrowType(*in_nanos.type(), binary_as_string_));
      }
      schema_.push_back({top.field->name(), std::move(type), top.field->nullable()});
    }
    MakeNamesUnique(schema_, input_.name);
    for (int i = 0; i < file.metadata->num_row_groups(); ++i)
      rows_ += file.metadata->RowGroup(i)->num_rows();
  }

  const Schema& schema() const override { return schema_; }
  std::optional<uint64_t> RowCount() const override { return rows_; }

  std::unique_ptr<Scan> OpenScan(const ScanOptions& options) const override {
    return ReadingParquet(input_.name, [&] {
      return std::make_unique<ParquetScan>(
          std::make_shared<Pass>(OpenFile(input_), schema_, leaves_, binary_as_string_, options));
    });
  }

 private:
  static void CollectLeaves(const parquet::arrow::SchemaField& field,
                            const parquet::SchemaDescriptor& columns, Leaves& leaves) {
    for (const auto& child : field.children) CollectLeaves(child, columns, leaves);
    if (!field.is_leaf()) return;
    leaves.indexes.push_back(field.column_index);
    leaves.has_int96 |= columns.Column(field.column_index)->physical_type() == parquet::Type::INT96;
  }

  InputFile input_;
  bool binary_as_string_;
  Schema schema_;
  std::vector<Leaves> leaves_;
  uint64_t rows_ = 0;
};

}  // namespace

std::unique_ptr<FileReader> ParquetFormat::Open(InputFile file, const ReadOptions& options) const {
  return ReadingParquet(std::string(file.name),
                        [&] { return std::make_unique<ParquetReader>(std::move(file), options); });
}

}  // namespace wharf
