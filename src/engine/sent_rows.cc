#include "engine/sent_rows.h"

#include <algorithm>

namespace wharf {

SentRows::SentRows(const Window& window) {
  for (const auto& [mark, hashes] : window)
    groups_.emplace_hint(groups_.end(), mark, Group{hashes, std::vector<uint32_t>(hashes.size())});
}

std::optional<SentRows::Encounter> SentRows::Find(const Mark& mark, uint64_t hash, RowId row) {
  const auto found = groups_.find(mark);
  if (found == groups_.end()) return std::nullopt;
  Encounter encounter = {mark, std::nullopt, row};
  const std::span<const uint64_t> hashes = found->second.hashes;
  const auto first = std::ranges::lower_bound(hashes, hash);
  if (first != hashes.end() && *first == hash) encounter.index = first - hashes.begin();
  return encounter;
}

bool SentRows::Count(const Encounter& encounter) {
  Group& group = groups_.at(encounter.mark);
  if (!encounter.index) {
    ++group.strangers;
    return true;
  }
  const size_t copy = *encounter.index + group.met[*encounter.index]++;
  return copy < group.hashes.size() && group.hashes[copy] == group.hashes[*encounter.index];
}

void SentRows::ForEachMissing(
    const std::function<void(const Mark&, uint64_t, const Group&)>& visit) const {
  for (const auto& [mark, group] : groups_) {
    for (size_t i = 0, first = 0; i < group.hashes.size(); ++i) {
      if (group.hashes[i] != group.hashes[first]) first = i;
      if (i - first >= group.met[first]) visit(mark, group.hashes[i], group);
    }
  }
}

}  // namespace wharf
