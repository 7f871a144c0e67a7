#include "connectors/files/partition_spool.h"

#include <algorithm>
#include <ranges>

#include "base/cancel.h"
#include "base/units.h"
#include "connectors/files/packed_rows.h"
#include "connectors/files/partition_names.h"
#include "engine/pipeline.h"
#include "types/render.h"

namespace wharf {
namespace {

/// So many packed bytes make a file of a good size.
constexpr uint64_t kEnoughForFile = 512 * kMiB;

bool RepeatsKeys(std::span<const Column> texts, size_t row) {
  return row > 0 && std::ranges::all_of(texts, [&](const Column& text) {
           return text.IsNull(row) ? text.IsNull(row - 1)
                                   : !text.IsNull(row - 1) && text.Text(row) == text.Text(row - 1);
         });
}

}  // namespace

std::unique_ptr<Part> PartitionedRows::Of(std::span<const Column> values,
                                          std::span<const std::string> keys,
                                          std::span<const Column> key_values) {
  std::vector<Column> texts;
  for (const Column& column : key_values) texts.push_back(Render(column));
  const size_t rows = values.front().size;

  // A counting sort, in which `end` first counts a group's rows.
  std::vector<Group> groups;
  std::unordered_map<std::string, uint32_t> numbers;
  std::vector<uint32_t> group_of(rows);
  std::string partition;
  uint32_t number = 0;
  for (size_t row = 0; row < rows; ++row) {
    if (!RepeatsKeys(texts, row)) {
      partition.clear();
      for (size_t i = 0; i < keys.size(); ++i) {
        AppendPartitionName(keys[i],
                            texts[i].IsNull(row) ? std::nullopt : std::optional(texts[i].Text(row)),
                            partition);
      }
      number = numbers.try_emplace(partition, groups.size()).first->second;
      if (number == groups.size()) groups.push_back({partition});
    }
    ++groups[group_of[row] = number].end;
  }
  size_t start = 0;
  for (Group& group : groups) start += std::exchange(group.end, start);
  std::vector<uint32_t> order(rows);
  for (size_t row = 0; row < rows; ++row) order[groups[group_of[row]].end++] = row;

  Buffer packed(rows * values.size() * 12);
  size_t next = 0;
  for (Group& group : groups) {
    for (; next < group.end; ++next) PackRow(values, order[next], packed);
    group.end = packed.size();
  }
  return std::make_unique<PartitionedRows>(rows, std::move(packed), std::move(groups));
}

PartitionedRows::PartitionedRows(size_t rows, Buffer packed, std::vector<Group> groups)
    : Part(rows, packed.capacity() + groups.size() * 2 * sizeof(Group)),
      packed_(std::move(packed)),
      groups_(std::move(groups)) {}

void PartitionSpool::Add(const PartitionedRows& rows) {
  size_t begin = 0;
  for (const auto& [partition, end] : rows.groups_) {
    Rows& own = partitions_[partition];
    held_bytes_ -= own.held.empty() ? 0 : own.held.capacity();
    own.held += rows.packed_.view().substr(begin, end - begin);
    held_bytes_ += own.held.capacity();
    begin = end;
    if (own.held.size() >= batch_bytes_ / 2) Spill(own);
    if (own.spilled_bytes >= kEnoughForFile) DrainOne(partition, std::exchange(own, {}));
  }
  if (held_bytes_ <= memory_) return;
  for (auto& [partition, own] : partitions_) Spill(own);
}

void PartitionSpool::Finish(size_t at_once) {
  std::vector<const std::pair<const std::string, Rows>*> left;
  for (const auto& partition : partitions_) {
    if (!partition.second.held.empty() || partition.second.last.size != 0)
      left.push_back(&partition);
  }
  // The largest go first, so that the threads end together.
  std::ranges::sort(left, std::greater(), [](const auto* p) { return p->second.spilled_bytes; });
  ForEachInParallel(left.size(), at_once,
                    [&](size_t i) { DrainOne(left[i]->first, left[i]->second); });
}

void PartitionSpool::Spill(Rows& rows) {
  if (rows.held.empty()) return;
  if (!file_) file_.emplace(File::Temporary());
  const std::string held = std::exchange(rows.held, std::string());
  held_bytes_ -= held.capacity();
  file_->WriteAt(file_size_, {reinterpret_cast<const char*>(&rows.last), sizeof(Extent)});
  rows.last = {file_size_ + sizeof(Extent), held.size()};
  file_->WriteAt(rows.last.offset, held);
  file_size_ = rows.last.offset + held.size();
  rows.spilled_bytes += held.size();
}

void PartitionSpool::DrainOne(const std::string& partition, const Rows& rows) const {
  drain_(partition, [&](const std::function<void(Buffer)>& take) { Read(rows, take); });
}

// NOLINTBEGIN(bugprone-unchecked-optional-access): an extent implies the file.
void PartitionSpool::Read(const Rows& rows, const std::function<void(Buffer)>& take) const {
  std::vector<Extent> extents;
  for (Extent extent = rows.last; extent.size != 0;) {
    extents.push_back(extent);
    file_->ReadAt(extent.offset - sizeof extent, {reinterpret_cast<char*>(&extent), sizeof extent});
  }
  Buffer packed;
  for (const auto& [offset, size] : std::views::reverse(extents)) {
    ThrowIfStopRequested();
    char* to = packed.Room(size);
    packed.EndAt(to + file_->ReadAt(offset, {to, size}));
    if (rows.spilled_bytes >= kEnoughForFile) file_->Discard(offset, size);
    if (packed.size() >= batch_bytes_ / 2) take(std::exchange(packed, {}));
  }
  ThrowIfStopRequested();
  packed.Append(rows.held);
  if (packed.size() > 0) take(std::move(packed));
}
// NOLINTEND(bugprone-unchecked-optional-access)

}  // namespace wharf
