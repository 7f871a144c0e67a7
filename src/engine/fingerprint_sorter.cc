#include "engine/fingerprint_sorter.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace wharf {
namespace {

/// Keys are spread evenly, so dealing them out by their next bits leaves little to compare.
std::vector<Fingerprint> Sorted(std::span<const Fingerprint> prints) {
  const size_t buckets = std::bit_ceil(prints.size() + 2);
  const auto bucket_of = [shift = 64 - std::countr_zero(buckets)](const Fingerprint& print) {
    return print.key * kKeyRanges >> shift;
  };
  std::vector<size_t> ends(buckets + 1);
  for (const Fingerprint& print : prints) ++ends[bucket_of(print) + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<Fingerprint> sorted(prints.size());
  for (const Fingerprint& print : prints) sorted[ends[bucket_of(print)]++] = print;
  for (size_t i = 1; i < sorted.size(); ++i) {
    if (sorted[i].key >= sorted[i - 1].key) continue;
    const auto late = sorted.begin() + static_cast<ptrdiff_t>(i);
    auto place = late;
    while (place != sorted.begin() && place[-1].key > late->key) --place;
    // A bucket that one repeated key has filled is sorted whole, since inserting would be
    // quadratic.
    constexpr ptrdiff_t kFar = 32;
    if (late - place > kFar) {
      const size_t bucket = bucket_of(*late);
      std::ranges::sort(
          std::span(sorted).first(ends[bucket]).subspan(bucket == 0 ? 0 : ends[bucket - 1]), {},
          &Fingerprint::key);
    } else {
      std::rotate(place, late, late + 1);
    }
  }
  return sorted;
}

}  // namespace

void FingerprintSorter::Add(std::span<const Fingerprint> prints) {
  for (const Fingerprint& print : prints) ranges_[RangeOf(print.key)].held.push_back(print);
  held_ += prints.size();
  // A vector may have room for twice its size.
  if (2 * held_ * sizeof(Fingerprint) > memory_) Spill();
}

void FingerprintSorter::Spill() {
  if (!file_) file_.emplace(File::Temporary());
  for (auto& [held, spilled] : ranges_) {
    const std::string_view bytes(reinterpret_cast<const char*>(held.data()),
                                 held.size() * sizeof(Fingerprint));
    file_->Write(bytes);
    spilled.emplace_back(std::exchange(file_bytes_, file_bytes_ + bytes.size()), held.size());
    held.clear();
  }
  held_ = 0;
}

std::vector<Fingerprint> FingerprintSorter::Take(size_t range) {
  auto [prints, spilled] = std::exchange(ranges_[range], {});
  for (const auto& [offset, count] : spilled) {
    prints.resize(prints.size() + count);
    if (file_)
      file_->ReadAt(offset, {reinterpret_cast<char*>(prints.data() + prints.size() - count),
                             count * sizeof(Fingerprint)});
  }
  return Sorted(prints);
}

}  // namespace wharf
