#include "engine/trailing_window.h"

#include <algorithm>

#include "base/units.h"
#include "engine/digest.h"
#include "types/render.h"
#include "types/row_hash.h"

namespace wharf {

std::vector<uint64_t> LastingHashes(std::span<const Column> columns) {
  std::vector<uint64_t> hashes(columns.front().size);
  for (const Column& column : columns) {
    Column text = column.type.IsStoredAsText() ? column
                  : column.type.kind == Kind::kNull
                      ? Column::AllNull(FieldType::Of(Kind::kString), column.size)
                      : Render(column);
    if (column.type.IsNumber()) {
      auto* ends = text.Allocate<uint32_t>(text.size);
      for (size_t row = 0; row < text.size; ++row)
        ends[row] =
            text.begins[row] + (text.IsNull(row) ? 0 : WithoutTrailingZeros(text.Text(row)).size());
      text.ends = ends;
    }
    MixIntoHashes(text, hashes);
  }
  return hashes;
}

TrailingWindow::Rows::Rows(std::vector<Mark> row_marks, std::vector<Column> hashed)
    : marks(std::move(row_marks)),
      columns(std::move(hashed)),
      lowest(std::ranges::min(marks)),
      highest(std::ranges::max(marks)) {}

size_t TrailingWindow::Rows::Bytes() const {
  size_t bytes = marks.size() * sizeof(Mark);
  for (const Column& column : columns) bytes += column.Bytes();
  return bytes;
}

void TrailingWindow::Add(Rows rows) {
  constexpr size_t kMostHeld = 16;
  if (floor_ && rows.highest < *floor_) return;
  held_.push_back(std::move(rows));
  DropHeldBehind();
  size_t bytes = 0;
  for (const Rows& held : held_) bytes += held.Bytes();
  if (held_.size() > kMostHeld || bytes > memory_ / 4) HashHeld();
}

void TrailingWindow::Add(const Mark& mark, uint64_t hash) {
  if (floor_ && mark < *floor_) return;
  if (hashes_ >= memory_ / sizeof hash) Trim();
  if (hashes_ >= memory_ / sizeof hash && window_.contains(mark)) {
    overflow_ = std::max(overflow_.value_or(mark), mark);
    return;
  }
  window_[mark].push_back(hash);
  ++hashes_;
}

void TrailingWindow::RaiseFloor(const Mark& mark) {
  floor_ = std::max(floor_.value_or(mark), mark);
}

void TrailingWindow::DropHeldBehind() {
  std::ranges::sort(held_, std::greater(), &Rows::lowest);
  size_t count = 0;
  const auto enough = std::ranges::find_if(
      held_, [&](const Rows& rows) { return (count += rows.marks.size()) >= size_; });
  if (enough != held_.end()) RaiseFloor(enough->lowest);
  std::erase_if(held_, [&](const Rows& rows) { return floor_ && rows.highest < *floor_; });
}

void TrailingWindow::HashHeld() {
  const auto is_kept = [&](const Mark& mark) { return !floor_ || mark >= *floor_; };
  std::vector<Mark> marks;
  for (const Rows& rows : held_)
    std::ranges::copy_if(rows.marks, std::back_inserter(marks), is_kept);
  if (marks.size() >= size_) {
    const auto last = marks.begin() + static_cast<ptrdiff_t>(size_ - 1);
    std::ranges::nth_element(marks, last, std::greater());
    RaiseFloor(*last);
  }
  for (Rows& rows : std::exchange(held_, {})) {
    std::vector<uint32_t> kept;
    for (uint32_t row = 0; row < rows.marks.size(); ++row) {
      if (is_kept(rows.marks[row])) kept.push_back(row);
    }
    if (kept.empty()) continue;
    for (Column& column : rows.columns) column = column.Take(kept);
    const std::vector<uint64_t> hashes = LastingHashes(rows.columns);
    for (size_t i = 0; i < kept.size(); ++i) Add(rows.marks[kept[i]], hashes[i]);
  }
  Trim();
}

void TrailingWindow::Trim() {
  while (!window_.empty()) {
    const auto& [mark, hashes] = *window_.begin();
    if (hashes_ - hashes.size() < size_ && !(floor_ && mark < *floor_)) break;
    hashes_ -= hashes.size();
    window_.erase(window_.begin());
  }
  if (hashes_ >= size_) RaiseFloor(window_.begin()->first);
}

Window TrailingWindow::Finish(std::optional<Mark>& floor) {
  HashHeld();
  if (overflow_ && window_.contains(*overflow_)) {
    throw Error(
        Code::kLimit,
        "over {} share the last values of --track, which is more than a position can remember",
        Counted(memory_ / sizeof(uint64_t), "row"))
        .Hint("raise --memory, or track a finer column");
  }
  for (auto& [mark, hashes] : window_) std::ranges::sort(hashes);
  if (floor_) floor = std::max(floor.value_or(*floor_), *floor_);
  return std::move(window_);
}

}  // namespace wharf
