#include "connectors/sql/change_applier.h"

#include <algorithm>
#include <array>
#include <ranges>

namespace wharf {
namespace {

/// The search goes on past this many refused rows under any policy: they may only have come too
/// early.
constexpr size_t kMostRetried = 1000;

std::string Between(RowId first, RowId last) {
  return fmt::format("BETWEEN {} AND {}", first, last);
}

}  // namespace

std::map<RowId, Refusal> ChangeApplier::Run() {
  if (!actions_.empty() && isolator_.Try([&] { Apply(""); })) {
    const std::string index =
        database_.IndexScratch(sql_.origin(), std::array{std::string(kRowIdColumn)});
    if (!index.empty()) isolator_.Try([&] { database_.Execute(index); });
    if (ApplyBatchByBatch()) RetryRefused();
  }
  return std::move(refused_);
}

void ChangeApplier::Apply(const std::string& range) {
  auto applied = applied_;
  const bool streams = range.empty() && sql_.merge().streams;
  for (const Action action : actions_) {
    applied[std::to_underlying(action)] += streams ? database_.StreamStage(sql_.origin())
                                                   : database_.Execute(sql_.Apply(action, range));
  }
  applied_ = applied;
}

/// The ids of one batch at a time are read, which bounds the memory.
bool ChangeApplier::ApplyBatchByBatch() {
  const std::string id = SqlName(kRowIdColumn);
  const auto is_settled = [&] {
    return !sql_.merge().refers_to_itself &&
           refused_.size() > std::max<uint64_t>(most_refusals_, kMostRetried);
  };
  for (RowId last = -1; !is_settled();) {
    const std::vector<RowId> next = database_.ReadIntegers(
        fmt::format("SELECT MIN({0}) FROM {1} WHERE {0} > {2}", id, sql_.origin(), last));
    if (next.empty()) return true;
    last = next.front() | ((RowId{1} << kRowIdBits) - 1);
    const std::vector<RowId> ids =
        database_.ReadIntegers(fmt::format("SELECT {0} FROM {1} WHERE {0} {2} ORDER BY {0}", id,
                                           sql_.origin(), Between(next.front(), last)));
    isolator_.Deliver(
        ids.size(), [&](size_t begin, size_t end) { Apply(Between(ids[begin], ids[end - 1])); },
        [&](size_t row, const Refusal& refusal) { refused_[ids[row]] = refusal; });
  }
  return false;
}

/// A row may need a parent that came after it, or a unique value that a later row gave up. The
/// rounds alternate in direction, so that a sorted chain of such rows takes two of them at most.
void ChangeApplier::RetryRefused() {
  auto ids = std::ranges::to<std::vector>(std::views::keys(refused_));
  for (size_t before = 0; before != ids.size();) {
    before = ids.size();
    std::ranges::reverse(ids);
    std::erase_if(ids, [&](RowId id) {
      return !isolator_.Try([&] { Apply(Between(id, id)); }) && refused_.erase(id) > 0;
    });
  }
}

}  // namespace wharf
