#include "connectors/files/member_scan.h"

#include "base/cancel.h"
#include "connectors/files/shares.h"
#include "connectors/files/true_cause.h"
#include "engine/pipeline.h"

namespace wharf {
namespace {

using SharedOptions = std::shared_ptr<const ScanOptions>;

std::unique_ptr<Scan> OpenScanOf(const Member& member, const ScanOptions& of_table) {
  ScanOptions options = {.batch_bytes = of_table.batch_bytes};
  if (of_table.share != nullptr) options.stretch = of_table.share->stretch;
  for (const size_t position : member.positions) {
    options.wanted.push_back(of_table.wanted[position]);
    if (!of_table.bound_for.empty()) options.bound_for.push_back(of_table.bound_for[position]);
    for (const Bound& bound : of_table.bounds) {
      if (bound.field == position)
        options.bounds.emplace_back(bound).field = options.wanted.size() - 1;
    }
  }
  return member.opened.reader->OpenScan(options);
}

class MemberSplit : public SourceSplit {
 public:
  MemberSplit(std::unique_ptr<SourceSplit> split, const Member& member, size_t width)
      : split_(std::move(split)), member_(member), width_(width) {}

  std::optional<Batch> NextBatch() override {
    std::optional<Batch> batch = WithTrueCause([&] { return split_->NextBatch(); });
    if (!batch) return batch;
    std::vector<Column> columns(width_, Column({}, batch->rows));
    for (const auto& [position, partition] : member_.partitions) {
      if (partition->value)
        columns[position] =
            Column::Repeated(FieldType::Of(Kind::kUntyped), *partition->value, batch->rows);
    }
    for (size_t i = 0; i < batch->columns.size(); ++i)
      columns[member_.positions[i]] = std::move(batch->columns[i]);
    batch->columns = std::move(columns);
    return batch;
  }

 private:
  std::unique_ptr<SourceSplit> split_;
  const Member& member_;
  size_t width_;
};

/// Gives the members' own splits.
class PlainScan : public Scan {
 public:
  PlainScan(std::span<const Member> members, SharedOptions options)
      : left_(members), options_(std::move(options)) {}

  std::unique_ptr<SourceSplit> NextSplit() override {
    for (; !left_.empty(); left_ = left_.subspan(1), scan_.reset()) {
      if (options_->settled != nullptr && options_->settled->contains(left_.front().opened.name))
        continue;
      std::unique_ptr<SourceSplit> split = WithTrueCause([&] {
        if (scan_ == nullptr) scan_ = OpenScanOf(left_.front(), *options_);
        return scan_->NextSplit();
      });
      if (split != nullptr)
        return std::make_unique<MemberSplit>(std::move(split), left_.front(),
                                             options_->wanted.size());
    }
    return nullptr;
  }

 private:
  std::span<const Member> left_;
  SharedOptions options_;
  std::unique_ptr<Scan> scan_;
};

/// Several small files. For those, opening is most of the work, and a scan would do it serially.
class BundleSplit : public SourceSplit {
 public:
  BundleSplit(std::span<const Member> members, SharedOptions options)
      : scan_(members, std::move(options)) {}

  std::optional<Batch> NextBatch() override {
    do {
      if (std::optional<Batch> batch = split_ == nullptr ? std::nullopt : split_->NextBatch())
        return batch;
    } while ((split_ = scan_.NextSplit()) != nullptr);
    return std::nullopt;
  }

 private:
  PlainScan scan_;
  std::unique_ptr<SourceSplit> split_;
};

class BundlingScan : public Scan {
 public:
  BundlingScan(std::span<const Member> members, const ScanOptions& options)
      : left_(members), options_(std::make_shared<const ScanOptions>(options)) {}

  std::unique_ptr<SourceSplit> NextSplit() override {
    while (true) {
      if (std::unique_ptr<SourceSplit> split = large_ ? large_->NextSplit() : nullptr) return split;
      large_.reset();
      if (left_.empty()) return nullptr;
      const size_t small = CountSmall();
      const std::span<const Member> taken = left_.first(std::max<size_t>(small, 1));
      left_ = left_.subspan(taken.size());
      if (small > 1) return std::make_unique<BundleSplit>(taken, options_);
      large_.emplace(taken, options_);
    }
  }

  std::optional<std::vector<Share>> Divide(uint64_t bytes) override {
    return DivideMembers(left_, *options_, bytes,
                         [&](const Member& member) { return OpenScanOf(member, *options_); });
  }

 private:
  /// How many of the next members make one bundle.
  size_t CountSmall() const {
    constexpr size_t kMostMembers = 64;
    size_t count = 0;
    for (uint64_t bytes = 0; count < std::min(left_.size(), kMostMembers); ++count) {
      const Entry& entry = left_[count].file->entry;
      bytes += entry.size;
      if (!entry.IsFile() || bytes > options_->batch_bytes / 4) break;
    }
    return count;
  }

  std::span<const Member> left_;
  SharedOptions options_;
  std::optional<PlainScan> large_;
};

}  // namespace

std::vector<Member> OpenMembers(std::span<const ListedFile> files, const ReadOptions& options,
                                size_t at_once) {
  std::vector<std::vector<OpenedFile>> tables(files.size());
  ForEachInParallel(files.size(), at_once, [&](size_t i) {
    ThrowIfStopRequested();
    tables[i] = WithTrueCause([&] { return OpenDataFiles(Watched(files[i].input), options); });
  });
  std::vector<Member> members;
  for (size_t i = 0; i < files.size(); ++i) {
    for (OpenedFile& table : tables[i]) members.emplace_back(&files[i], std::move(table));
  }
  return members;
}

std::optional<uint64_t> RowCountOf(std::span<const Member> members) {
  uint64_t total = 0;
  for (const Member& member : members) {
    const std::optional<uint64_t> rows = member.opened.reader->RowCount();
    if (!rows) return std::nullopt;
    total += *rows;
  }
  return total;
}

std::vector<Provenance::File> VersionsOf(std::span<const Member> members) {
  std::vector<Provenance::File> files;
  for (const Member& member : members) {
    const Entry& entry = member.file->entry;
    if (!entry.IsFile()) continue;
    files.push_back({member.opened.name, fmt::format("{} {} {}", entry.size, entry.modified.count(),
                                                     entry.identity.second)});
  }
  return files;
}

std::unique_ptr<Scan> ScanMembers(std::span<const Member> members, const ScanOptions& options) {
  return std::make_unique<BundlingScan>(
      options.share == nullptr ? members : MembersOf(*options.share, members), options);
}

}  // namespace wharf
