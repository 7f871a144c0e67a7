#include "connectors/sql/isolating_writer.h"

#include <algorithm>

#include "base/cancel.h"

namespace wharf {

void IsolatingWriter::Add(std::shared_ptr<const Part> part, RefusalHandler on_refusal) {
  const size_t first_row = std::exchange(held_rows_, held_rows_ + part->rows());
  held_bytes_ += part->bytes();
  held_.push_back({first_row, std::move(part), std::move(on_refusal)});
  if (held_bytes_ >= group_bytes_) Flush();
}

void IsolatingWriter::Flush() {
  Deliver(0, held_rows_, held_rows_);
  held_.clear();
  held_rows_ = held_bytes_ = 0;
}

std::vector<IsolatingWriter::Held>::iterator IsolatingWriter::HolderOf(size_t row) {
  return std::ranges::upper_bound(held_, row, {}, &Held::first_row) - 1;
}

void IsolatingWriter::Deliver(size_t begin, size_t end, size_t window) {
  constexpr size_t kSmallestWindow = 64;
  while (begin < end) {
    ThrowIfStopRequested();
    const size_t count = std::min(window, end - begin);
    const std::optional<RowRefused> refused = Try(begin, begin + count);
    if (!refused) {
      begin += count;
      window = 2 * count;
      continue;
    }
    const size_t good = count == 1 ? 0 : refused->row().value_or(count);
    if (good >= count) {
      window = count / 2;
      continue;
    }
    // The rows before it were rolled back too. If one of them now fails a later check, this row may
    // only have clashed with that one, and gets another try.
    const uint64_t refused_before = refused_;
    Deliver(begin, begin + good, good);
    begin += good;
    window = std::max(2 * good, kSmallestWindow);
    if (refused_ != refused_before) continue;
    const auto holder = HolderOf(begin);
    holder->on_refusal(begin++ - holder->first_row, refused->refusal());
    ++refused_;
  }
}

std::optional<RowRefused> IsolatingWriter::Try(size_t begin, size_t end) {
  if (!std::exchange(has_savepoint_, true)) database_.Execute("SAVEPOINT wharf");
  try {
    for (auto holder = HolderOf(begin); holder != held_.end() && holder->first_row < end;
         ++holder) {
      const size_t first = holder->first_row;
      writer_.Write(holder->part, std::max(begin, first) - first,
                    std::min(end - first, holder->part->rows()));
    }
    stored_ += writer_.Flush();
  } catch (const RowRefused& refused) {
    database_.Execute("ROLLBACK TO SAVEPOINT wharf");
    return refused;
  }
  database_.Execute("RELEASE SAVEPOINT wharf; SAVEPOINT wharf");
  return std::nullopt;
}

}  // namespace wharf
