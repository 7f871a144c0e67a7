#include "types/mapped_scan.h"

#include <utility>

#include "base/cancel.h"

namespace wharf {
namespace {

using Change = std::function<void(Batch&)>;

class MappedSplit : public SourceSplit {
 public:
  MappedSplit(std::unique_ptr<SourceSplit> split, Change change)
      : split_(std::move(split)), change_(std::move(change)) {}

  std::optional<Batch> NextBatch() override {
    std::optional<Batch> batch = split_->NextBatch();
    if (batch) change_(*batch);
    return batch;
  }

 private:
  std::unique_ptr<SourceSplit> split_;
  Change change_;
};

class MappedScan : public Scan {
 public:
  MappedScan(std::unique_ptr<Scan> scan, Change change)
      : scan_(std::move(scan)), change_(std::move(change)) {}

  std::unique_ptr<SourceSplit> NextSplit() override {
    std::unique_ptr<SourceSplit> split = scan_->NextSplit();
    return split == nullptr ? nullptr : std::make_unique<MappedSplit>(std::move(split), change_);
  }
  std::optional<std::vector<Share>> Divide(uint64_t bytes) override { return scan_->Divide(bytes); }

 private:
  std::unique_ptr<Scan> scan_;
  Change change_;
};

class OneBatch : public Scan, public SourceSplit {
 public:
  explicit OneBatch(Batch batch) : batch_(std::move(batch)) {}

  std::optional<Batch> NextBatch() override { return std::exchange(batch_, std::nullopt); }
  std::unique_ptr<SourceSplit> NextSplit() override {
    std::optional<Batch> batch = NextBatch();
    return batch ? std::make_unique<OneBatch>(std::move(*batch)) : nullptr;
  }

 private:
  std::optional<Batch> batch_;
};

class NoSplits : public Scan {
 public:
  std::unique_ptr<SourceSplit> NextSplit() override { return nullptr; }
  std::optional<std::vector<Share>> Divide(uint64_t /*bytes*/) override {
    return std::vector<Share>();
  }
};

}  // namespace

std::unique_ptr<Scan> MapBatches(std::unique_ptr<Scan> scan, Change change) {
  return std::make_unique<MappedScan>(std::move(scan), std::move(change));
}

std::unique_ptr<Scan> ScanOf(Batch batch) { return std::make_unique<OneBatch>(std::move(batch)); }

std::unique_ptr<Scan> EmptyScan() { return std::make_unique<NoSplits>(); }

void ForEachBatch(Scan& scan, const std::function<bool(Batch&)>& look) {
  while (const std::unique_ptr<SourceSplit> split = scan.NextSplit()) {
    while (std::optional<Batch> batch = split->NextBatch()) {
      ThrowIfStopRequested();
      if (!look(*batch)) return;
    }
  }
}

}  // namespace wharf
