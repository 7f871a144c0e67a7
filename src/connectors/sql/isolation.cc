#include "connectors/sql/isolation.h"

#include <algorithm>

#include "base/cancel.h"

namespace wharf {

std::optional<RowRefused> Isolator::Try(const std::function<void()>& action) {
  ThrowIfStopRequested();
  if (!std::exchange(has_savepoint_, true)) database_.Savepoint(SavepointStep::kSet);
  try {
    action();
    database_.Savepoint(SavepointStep::kKeep);
  } catch (const RowRefused& refused) {
    database_.Savepoint(SavepointStep::kUndo);
    return refused;
  }
  return std::nullopt;
}

bool Isolator::Deliver(size_t begin, size_t end, size_t window, const Send& send,
                       const Refuse& refuse) {
  constexpr size_t kSmallestWindow = 64;
  bool any_refused = false;
  // A row before this one is known to be refused, so the windows up to it only shrink.
  size_t suspect_end = 0;
  while (begin < end) {
    const size_t count = std::min(window, end - begin);
    const std::optional<RowRefused> refused = Try([&] { send(begin, begin + count); });
    if (!refused) {
      begin += count;
      window = begin < suspect_end ? (suspect_end - begin + 1) / 2 : 2 * count;
      continue;
    }
    const size_t good = count == 1 ? 0 : refused->row().value_or(count);
    if (good >= count) {
      suspect_end = begin + count;
      window = count / 2;
      continue;
    }
    any_refused = true;
    suspect_end = 0;
    window = std::max(2 * good, kSmallestWindow);
    // The rows before it were rolled back too. If one of them now fails a later check, this row may
    // only have clashed with that one, and gets another try.
    const bool may_be_innocent = Deliver(begin, begin + good, good, send, refuse);
    begin += good;
    if (!may_be_innocent) refuse(begin++, refused->refusal());
  }
  return any_refused;
}

}  // namespace wharf
