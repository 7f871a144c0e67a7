#include "base/line_sorter.h"

#include <algorithm>
#include <cstring>
#include <queue>
#include <tuple>

#include "base/error.h"
#include "base/units.h"

namespace wharf {
namespace {

/// Offsets within a run have 32 bits.
constexpr size_t kLargestRun = 1024 * kMiB;
constexpr size_t kBlockBytes = 256 * kKiB;

/// Reads one stretch of a file from start to end.
class RunReader {
 public:
  RunReader(const File& file, uint64_t begin, uint64_t end, size_t block_bytes)
      : file_(&file), offset_(begin), end_(end), block_bytes_(block_bytes) {}

  bool AtEnd() const { return offset_ == end_ && used_ == block_.size(); }

  /// Valid until the next call.
  std::string_view Take(size_t count) {
    if (block_.size() - used_ < count) {
      block_.erase(0, std::exchange(used_, 0));
      const size_t kept = block_.size();
      block_.resize(kept + std::min<uint64_t>(std::max(count, block_bytes_), end_ - offset_));
      const size_t read = file_->ReadAt(offset_, std::span(block_).subspan(kept));
      if (kept + read != block_.size()) throw Error(Code::kIo, "{} ended early", file_->name());
      offset_ += read;
    }
    return std::string_view(block_).substr(std::exchange(used_, used_ + count), count);
  }

 private:
  const File* file_;
  uint64_t offset_;
  uint64_t end_;
  size_t block_bytes_;
  std::string block_;
  size_t used_ = 0;
};

}  // namespace

void LineSorter::Add(int64_t key, std::string_view line) {
  const size_t most = std::min(memory_bytes_, kLargestRun);
  if (!entries_.empty() && lines_.size() + line.size() + entries_.size() * sizeof(Entry) > most)
    Spill();
  if (entries_.empty()) lines_.reserve(most);
  entries_.push_back(
      {key, static_cast<uint32_t>(lines_.size()), static_cast<uint32_t>(line.size())});
  lines_ += line;
}

void LineSorter::Drain(const Taker& take) {
  if (!file_) return DrainMemory([&](const Entry&, std::string_view line) { take(line); });
  Spill();
  lines_.shrink_to_fit();
  if (file_) MergeRuns(*file_, take);
}

void LineSorter::DrainMemory(const std::function<void(const Entry&, std::string_view)>& take) {
  const auto line_of = [&](const Entry& entry) {
    return std::string_view(lines_).substr(entry.begin, entry.size);
  };
  const auto comes_first = [&](const Entry& a, const Entry& b) {
    return a.key != b.key ? a.key < b.key : line_of(a) < line_of(b);
  };
  if (!std::ranges::is_sorted(entries_, comes_first)) std::ranges::sort(entries_, comes_first);
  for (const Entry& entry : entries_) take(entry, line_of(entry));
  entries_.clear();
  lines_.clear();
}

void LineSorter::Spill() {
  const File& file = file_ ? *file_ : file_.emplace(File::Temporary());
  std::string block;
  DrainMemory([&](const Entry& entry, std::string_view line) {
    block.append(reinterpret_cast<const char*>(&entry), sizeof entry).append(line);
    if (block.size() < kBlockBytes) return;
    file.Write(block);
    block.clear();
  });
  file.Write(block);
  run_ends_.push_back(file.Size());
}

void LineSorter::MergeRuns(const File& file, const Taker& take) const {
  struct Head {
    Entry entry;
    std::string_view line;
    RunReader* run;
  };
  const auto is_later = [](const Head& a, const Head& b) {
    return std::tie(a.entry.key, a.line) > std::tie(b.entry.key, b.line);
  };
  std::priority_queue<Head, std::vector<Head>, decltype(is_later)> heads;
  const auto advance = [&](RunReader& run) {
    if (run.AtEnd()) return;
    Head head = {.run = &run};
    std::memcpy(&head.entry, run.Take(sizeof(Entry)).data(), sizeof(Entry));
    head.line = run.Take(head.entry.size);
    heads.push(head);
  };
  const size_t block_bytes = std::min(memory_bytes_ / run_ends_.size(), kBlockBytes);
  std::vector<RunReader> runs;
  runs.reserve(run_ends_.size());
  for (uint64_t begin = 0; const uint64_t end : run_ends_)
    advance(runs.emplace_back(file, std::exchange(begin, end), end, block_bytes));
  while (!heads.empty()) {
    const Head head = heads.top();
    heads.pop();
    take(head.line);
    advance(*head.run);
  }
}

}  // namespace wharf
