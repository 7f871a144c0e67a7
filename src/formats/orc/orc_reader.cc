#include "formats/orc/orc_reader.h"

#include <algorithm>

#include "formats/damage.h"
#include "formats/orc/column_reader.h"
#include "types/names.h"

namespace wharf::orc {
namespace {

constexpr std::string_view kName = "ORC";
constexpr size_t kMostBatchRows = 32768;
/// Nothing says how large rows are, so a batch is filled in steps that are sized by the last one.
constexpr size_t kMostStepRows = 1024;

/// What the splits of one scan share.
struct Pass {
  std::string name;
  const Schema& schema;
  ScanOptions options;
  FileWindow file;
  FileTail tail;
};

class StripeSplit : public SourceSplit {
 public:
  StripeSplit(std::shared_ptr<const Pass> pass, const StripeExtent& extent, uint64_t first_row)
      : pass_(std::move(pass)),
        extent_(extent),
        next_row_(first_row),
        rows_left_(extent.rows),
        place_{pass_->name} {}

  std::optional<Batch> NextBatch() override {
    if (rows_left_ == 0) return std::nullopt;
    return Reading(kName, place_, [&] { return ReadBatch(); });
  }

 private:
  /// Calls `action` with the index of each wanted column, and names that column if it fails.
  template <typename Action>
  void ForEachWanted(Action action) {
    for (size_t i = 0; i < pass_->schema.size(); ++i) {
      try {
        if (pass_->options.wanted[i]) action(i);
      } catch (const Error&) {
        place_.column = pass_->schema[i].name;
        throw;
      }
    }
  }

  void OpenColumns() {
    const TypeNode& root = pass_->tail.root;
    stripe_ = std::make_unique<Stripe>(pass_->file, pass_->tail, extent_);
    if (stripe_->Has(root, kPresent)) null_rows_.emplace(stripe_->Stream(root, kPresent));
    readers_.resize(root.children.size());
    ForEachWanted([&](size_t i) { readers_[i] = ColumnReader::For(root.children[i], *stripe_); });
  }

  size_t ReadRows(size_t rows) {
    std::array<uint8_t, kMostStepRows + 8> nulls{};
    if (null_rows_) null_rows_->ReadBits(std::span(nulls).first(rows), true);
    size_t bytes = rows;
    ForEachWanted(
        [&](size_t i) { bytes += readers_[i]->Read(rows, null_rows_ ? nulls.data() : nullptr); });
    return bytes;
  }

  Batch ReadBatch() {
    if (stripe_ == nullptr) OpenColumns();
    Batch batch = {.source = pass_->name, .is_text = false, .first_line = next_row_};
    const size_t batch_bytes = pass_->options.batch_bytes;
    for (size_t bytes = 0; rows_left_ > 0 && bytes < batch_bytes && batch.rows < kMostBatchRows;) {
      const size_t rows = std::min<uint64_t>(step_rows_, rows_left_);
      const size_t step_bytes = ReadRows(rows);
      step_rows_ = std::clamp<size_t>(rows * batch_bytes / 2 / step_bytes, 1,
                                      std::min(8 * rows, kMostStepRows));
      bytes += step_bytes;
      batch.rows += rows;
      rows_left_ -= rows;
    }
    std::vector<Findings> findings(readers_.size());
    batch.columns.resize(readers_.size(), Column({}, batch.rows));
    ForEachWanted([&](size_t i) { batch.columns[i] = readers_[i]->Finish(findings[i]); });
    batch.source_bytes = extent_.streams_size * batch.rows / extent_.rows;
    next_row_ += batch.rows;
    SetAsideRows(findings, pass_->schema, batch);
    return batch;
  }

  std::shared_ptr<const Pass> pass_;
  StripeExtent extent_;
  uint64_t next_row_;
  uint64_t rows_left_;
  Place place_;
  size_t step_rows_ = 2;
  std::unique_ptr<Stripe> stripe_;
  std::optional<ByteDecoder> null_rows_;
  std::vector<std::unique_ptr<ColumnReader>> readers_;
};

class StripeScan : public Scan {
 public:
  explicit StripeScan(std::shared_ptr<const Pass> pass)
      : pass_(std::move(pass)), next_(pass_->options.stretch.from.value_or(Bookmark())) {}

  std::unique_ptr<SourceSplit> NextSplit() override {
    if (next_.offset >= std::min(pass_->tail.stripes.size(), pass_->options.stretch.end_offset))
      return nullptr;
    const StripeExtent& extent = pass_->tail.stripes[next_.offset++];
    next_.bytes += extent.streams_size;
    return std::make_unique<StripeSplit>(pass_, extent,
                                         std::exchange(next_.line, next_.line + extent.rows));
  }
  std::optional<Bookmark> Tell() const override { return next_; }

 private:
  std::shared_ptr<const Pass> pass_;
  Bookmark next_;
};

class Reader : public FileReader {
 public:
  Reader(InputFile file, const FileTail& tail, bool binary_as_string)
      : file_(std::move(file)),
        binary_as_string_(binary_as_string),
        schema_(tail.root.type.children),
        rows_(tail.rows) {
    MakeNamesUnique(schema_, file_.name);
  }

  const Schema& schema() const override { return schema_; }
  std::optional<uint64_t> RowCount() const override { return rows_; }

  std::unique_ptr<Scan> OpenScan(const ScanOptions& options) const override {
    return Reading(kName, {file_.name}, [&] {
      FileWindow bytes(file_.open());
      FileTail tail(bytes, binary_as_string_);
      if (!std::ranges::equal(tail.root.children, schema_, {}, &TypeNode::type, &Field::type))
        throw Error(Code::kIo, "changed while it was being exported");
      return std::make_unique<StripeScan>(
          std::make_shared<Pass>(file_.name, schema_, options, std::move(bytes), std::move(tail)));
    });
  }

 private:
  InputFile file_;
  bool binary_as_string_;
  Schema schema_;
  uint64_t rows_;
};

}  // namespace

std::unique_ptr<FileReader> OpenReader(const InputFile& file, const ReadOptions& options) {
  return Reading(kName, {file.name}, [&] -> std::unique_ptr<FileReader> {
    FileWindow bytes(file.open());
    // Hive leaves a file of no bytes for a bucket without rows.
    if (bytes.file_size() == 0) return nullptr;
    const FileTail tail(bytes, options.binary_as_string);
    if (tail.root.children.empty() && tail.rows == 0) return nullptr;
    return std::make_unique<Reader>(file, tail, options.binary_as_string);
  });
}

}  // namespace wharf::orc
