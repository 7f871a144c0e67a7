#include "engine/slice.h"

#include <algorithm>
#include <numeric>

#include "engine/source_view.h"

namespace wharf {
namespace {

class SlicedRows : public SourceSplit {
 public:
  SlicedRows(std::unique_ptr<Scan> scan, uint64_t skipped, uint64_t count)
      : scan_(std::move(scan)), to_skip_(skipped), left_(count) {}

  std::optional<Batch> NextBatch() override {
    while (left_ > 0) {
      if (split_ == nullptr) split_ = scan_->NextSplit();
      if (split_ == nullptr) break;
      std::optional<Batch> batch = split_->NextBatch();
      if (!batch) {
        split_.reset();
      } else if (Cut(*batch)) {
        return batch;
      }
    }
    return std::nullopt;
  }

 private:
  /// False if nothing of it is in the slice.
  bool Cut(Batch& batch) {
    const uint64_t first = std::min<uint64_t>(to_skip_, batch.rows);
    to_skip_ -= first;
    std::vector<uint32_t> rows(std::min(left_, batch.rows - first));
    std::ranges::iota(rows, static_cast<uint32_t>(first));
    left_ -= rows.size();
    batch.Keep(rows);
    std::erase_if(batch.malformed, [&](const MalformedRecord& record) {
      return (first > 0 && (rows.empty() || record.line < batch.Line(0))) ||
             (left_ == 0 && record.line > batch.Line(rows.size() - 1));
    });
    return !rows.empty() || !batch.malformed.empty();
  }

  std::unique_ptr<Scan> scan_;
  std::unique_ptr<SourceSplit> split_;
  uint64_t to_skip_;
  uint64_t left_;
};

class OneSplit : public Scan {
 public:
  explicit OneSplit(std::unique_ptr<SourceSplit> split) : split_(std::move(split)) {}
  std::unique_ptr<SourceSplit> NextSplit() override { return std::move(split_); }

 private:
  std::unique_ptr<SourceSplit> split_;
};

class SlicedSource : public SourceView {
 public:
  SlicedSource(std::unique_ptr<Source> whole, uint64_t skipped, uint64_t count)
      : SourceView(*whole), owned_(std::move(whole)), skipped_(skipped), count_(count) {}

  std::optional<uint64_t> RowCount() const override {
    return whole().RowCount().transform(
        [&](uint64_t rows) { return std::min(count_, rows - std::min(rows, skipped_)); });
  }
  bool SurveyStructure() override { return owned_->SurveyStructure(); }

  std::unique_ptr<Scan> OpenScan(const ScanOptions& options) const override {
    // A bound would pass over rows that count.
    ScanOptions all = options;
    all.bounds.clear();
    const auto [splits, rows] = SplitsToSkip();
    std::unique_ptr<Scan> scan = whole().OpenScan(all);
    for (size_t i = 0; i < splits; ++i) scan->NextSplit();
    return std::make_unique<OneSplit>(
        std::make_unique<SlicedRows>(std::move(scan), skipped_ - rows, count_));
  }

 private:
  /// Those that lie wholly before the slice, and their rows. Counting takes no column.
  std::pair<size_t, uint64_t> SplitsToSkip() const {
    if (skipped_ == 0) return {0, 0};
    const std::unique_ptr<Scan> scan = whole().OpenScan({std::vector<bool>(schema().size())});
    std::pair<size_t, uint64_t> before = {0, 0};
    while (const std::unique_ptr<SourceSplit> split = scan->NextSplit()) {
      uint64_t rows = before.second;
      while (const std::optional<Batch> batch = split->NextBatch()) rows += batch->rows;
      if (rows > skipped_) break;
      before = {before.first + 1, rows};
    }
    return before;
  }

  std::unique_ptr<Source> owned_;
  uint64_t skipped_;
  uint64_t count_;
};

}  // namespace

std::unique_ptr<Source> Slice(std::unique_ptr<Source> whole, uint64_t skipped, uint64_t count) {
  return std::make_unique<SlicedSource>(std::move(whole), skipped, count);
}

}  // namespace wharf
