#include "formats/ipc/ipc_reader.h"

#include <arrow/record_batch.h>

#include <algorithm>

#include "formats/arrow/arrow_texts.h"
#include "formats/arrow/from_arrow.h"
#include "formats/column_builder.h"
#include "formats/damage.h"
#include "formats/ipc/record_batches.h"
#include "types/names.h"

namespace wharf {
namespace {

constexpr std::string_view kName = "Arrow IPC";

/// About the bytes of one row once it is a column. Dictionaries, views and runs hide most of them.
double RowBytes(const std::shared_ptr<arrow::ArrayData>& array) {
  const auto rows = static_cast<double>(std::max<int64_t>(array->length, 1));
  const arrow::Type::type id = array->type->id();
  double bytes = 0;
  if (arrow::is_base_binary_like(id)) {
    bytes = array->buffers[2] == nullptr ? 0 : static_cast<double>(array->buffers[2]->size());
  } else if (size_t texts = 0;
             ForEachText(array, [&](auto text) { texts += text ? text->size() : 0; })) {
    bytes = static_cast<double>(texts);
  } else if (array->dictionary != nullptr || id == arrow::Type::RUN_END_ENCODED) {
    return RowBytes(array->dictionary != nullptr ? array->dictionary : array->child_data[1]);
  }
  for (const auto& child : array->child_data)
    bytes += RowBytes(child) * static_cast<double>(child->length);
  return 8 + bytes / rows;
}

/// What the splits of one scan share.
struct Pass {
  std::string name;
  const Schema& schema;
  bool binary_as_string;
  ScanOptions options;
};

class SliceSplit : public SourceSplit {
 public:
  /// `batch` has all but its columns.
  SliceSplit(std::shared_ptr<const Pass> pass, std::shared_ptr<arrow::RecordBatch> slice,
             Batch batch)
      : pass_(std::move(pass)), slice_(std::move(slice)), batch_(std::move(batch)) {}

  std::optional<Batch> NextBatch() override {
    if (slice_ == nullptr) return std::nullopt;
    const auto slice = std::exchange(slice_, nullptr);
    std::vector<Findings> findings(pass_->schema.size());
    int next = 0;
    for (size_t i = 0; i < findings.size(); ++i) {
      Column& column = batch_.columns.emplace_back(FieldType(), batch_.rows);
      if (!pass_->options.wanted[i]) continue;
      column = Reading(kName, {.source = pass_->name, .column = pass_->schema[i].name}, [&] {
        return FromArrow(slice->column_data(next++), pass_->binary_as_string, findings[i]);
      });
    }
    SetAsideRows(findings, pass_->schema, batch_);
    return std::move(batch_);
  }

 private:
  std::shared_ptr<const Pass> pass_;
  std::shared_ptr<arrow::RecordBatch> slice_;
  Batch batch_;
};

std::vector<int> Included(const std::vector<bool>& wanted) {
  std::vector<int> included;
  for (int i = 0; i < std::ssize(wanted); ++i) {
    if (wanted[i]) included.push_back(i);
  }
  // To Arrow an empty list means every field.
  return included.empty() ? std::vector{0} : included;
}

class IpcScan : public Scan {
 public:
  IpcScan(const InputFile& file, std::shared_ptr<const Pass> pass)
      : pass_(std::move(pass)), batches_(file.open(), Included(pass_->options.wanted)) {}

  std::unique_ptr<SourceSplit> NextSplit() override {
    while (batch_ == nullptr || taken_ == batch_->num_rows()) {
      if (!Reading(kName, {pass_->name}, [&] { return ReadBatch(); })) return nullptr;
    }
    auto slice = batch_->Slice(taken_, slice_rows_);
    const auto rows = static_cast<size_t>(slice->num_rows());
    const uint64_t bytes = (batches_.position() - counted_) * rows / (batch_->num_rows() - taken_);
    taken_ += slice->num_rows();
    counted_ += bytes;
    return std::make_unique<SliceSplit>(pass_, std::move(slice),
                                        Batch{.rows = rows,
                                              .source_bytes = bytes,
                                              .source = pass_->name,
                                              .is_text = false,
                                              .first_line = std::exchange(row_, row_ + rows)});
  }

 private:
  bool ReadBatch() {
    batch_ = nullptr;
    batch_ = batches_.Next();
    taken_ = 0;
    if (batch_ == nullptr) return false;
    double row_bytes = 1;
    for (const auto& column : batch_->column_data()) row_bytes += RowBytes(column);
    slice_rows_ = static_cast<int64_t>(
        std::clamp(static_cast<double>(pass_->options.batch_bytes) / row_bytes, 1.0, 32768.0));
    // Bits are quicker to take from the start of a byte.
    if (slice_rows_ > 8) slice_rows_ -= slice_rows_ % 8;
    return true;
  }

  std::shared_ptr<const Pass> pass_;
  RecordBatches batches_;
  std::shared_ptr<arrow::RecordBatch> batch_;
  int64_t taken_ = 0;
  int64_t slice_rows_ = 0;
  uint64_t counted_ = 0;
  uint64_t row_ = 1;
};

class IpcReader : public FileReader {
 public:
  IpcReader(InputFile file, const ReadOptions& options)
      : file_(std::move(file)), binary_as_string_(options.binary_as_string) {
    const auto schema = RecordBatches(file_.open(), {}).schema();
    for (const auto& field : schema->fields()) {
      schema_.push_back(
          {field->name(), FromArrowType(*field->type(), binary_as_string_), field->nullable()});
    }
    MakeNamesUnique(schema_, file_.name);
  }

  const Schema& schema() const override { return schema_; }

  std::unique_ptr<Scan> OpenScan(const ScanOptions& options) const override {
    return Reading(kName, {file_.name}, [&] {
      return std::make_unique<IpcScan>(
          file_, std::make_shared<Pass>(file_.name, schema_, binary_as_string_, options));
    });
  }

 private:
  InputFile file_;
  bool binary_as_string_;
  Schema schema_;
};

}  // namespace

std::unique_ptr<FileReader> OpenIpcReader(const InputFile& file, const ReadOptions& options) {
  return Reading(kName, {file.name}, [&] { return std::make_unique<IpcReader>(file, options); });
}

}  // namespace wharf
