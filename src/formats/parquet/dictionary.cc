#include "formats/parquet/dictionary.h"

#include <algorithm>
#include <array>
#include <bitset>

#include "base/units.h"
#include "formats/varint.h"

namespace wharf {
namespace {

constexpr size_t kMostEntries = UINT16_MAX;
constexpr size_t kMostBytes = kMiB;
constexpr size_t kKeyBytes = 16;

/// For each length, the bits of a key that belong to a value so long.
constexpr auto kKeyMasks = [] {
  std::array<UInt128, kKeyBytes + 1> masks{};
  for (size_t size = 1; size < masks.size(); ++size) masks[size] = masks[size - 1] << 8 | 0xFF;
  return masks;
}();

/// Takes the next value off PLAIN bytes.
std::string_view NextValue(const char*& plain, size_t width) {
  if (width == 0) {
    width = ReadRaw<uint32_t>(plain);
    plain += sizeof(uint32_t);
  }
  return {std::exchange(plain, plain + width), width};
}

UInt128 KeyOf(std::string_view value) {
  if (value.size() > kKeyBytes) return std::hash<std::string_view>()(value);
  return ReadRaw<UInt128>(value.data()) & kKeyMasks[value.size()];
}

uint64_t Mix(uint64_t low, uint64_t high) {
  const UInt128 product = UInt128{low ^ 0x9E3779B97F4A7C15} * (high ^ 0xD6E8FEB86659FD93);
  return static_cast<uint64_t>(product >> 64) ^ static_cast<uint64_t>(product) >> 32;
}

}  // namespace

size_t Dictionary::Bytes() const {
  return plain_.size() + entries_.size() * sizeof(Entry) + slots_.size() * sizeof(uint16_t);
}

size_t Dictionary::FirstSlot(const Entry& entry) const {
  return Mix(entry.low, entry.high) & (slots_.size() - 1);
}

void Dictionary::Place(size_t index) {
  size_t slot = FirstSlot(entries_[index]);
  while (slots_[slot] != 0) slot = (slot + 1) & (slots_.size() - 1);
  slots_[slot] = static_cast<uint16_t>(index + 1);
}

bool Dictionary::Add(Entry entry, std::string_view plain) {
  if (size() == kMostEntries || plain_.size() + plain.size() > kMostBytes) return false;
  plain_.Append(plain);
  entry.offset = static_cast<uint32_t>(plain_.size() - entry.size);
  entries_.push_back(entry);
  // Slots are small, and each collision is a mispredicted branch on every row with that value.
  if (size() * 8 > slots_.size()) {
    slots_.assign(slots_.size() * 4, 0);
    for (size_t index = 0; index + 1 < size(); ++index) Place(index);
  }
  Place(size() - 1);
  return true;
}

template <size_t kWidth>
bool Dictionary::IndexAs(const char* plain, std::span<uint16_t> indexes) {
  for (uint16_t& index : indexes) {
    const char* const start = plain;
    const std::string_view value = NextValue(plain, kWidth == 0 ? width_ : kWidth);
    const UInt128 key = KeyOf(value);
    const Entry wanted = {static_cast<uint64_t>(key), static_cast<uint64_t>(key >> 64),
                          static_cast<uint32_t>(value.size())};
    for (size_t slot = FirstSlot(wanted);; slot = (slot + 1) & (slots_.size() - 1)) {
      if (slots_[slot] == 0) [[unlikely]] {
        index = static_cast<uint16_t>(size());
        if (!Add(wanted, {start, plain})) return false;
        break;
      }
      index = slots_[slot] - 1;
      const Entry& entry = entries_[index];
      if (entry.low != wanted.low) continue;
      if (kWidth != 0) break;
      if (entry.high == wanted.high && entry.size == wanted.size &&
          (value.size() <= kKeyBytes || value == plain_.view().substr(entry.offset, entry.size))) {
        break;
      }
    }
  }
  return true;
}

bool Dictionary::Index(const LeafValues& values, std::span<uint16_t> indexes) {
  if (width_ == 4) return IndexAs<4>(values.plain.data(), indexes);
  if (width_ == 8) return IndexAs<8>(values.plain.data(), indexes);
  return IndexAs<0>(values.plain.data(), indexes);
}

bool LooksDistinct(const LeafValues& values, size_t width) {
  constexpr size_t kMarks = 1 << 17;
  const size_t sample = std::min<size_t>(values.count, 512);
  std::bitset<kMarks> seen;
  size_t repeats = 0;
  const char* plain = values.plain.data();
  for (size_t i = 0; i < sample; ++i) {
    const UInt128 key = KeyOf(NextValue(plain, width));
    auto mark = seen[Mix(static_cast<uint64_t>(key), static_cast<uint64_t>(key >> 64)) % kMarks];
    repeats += static_cast<size_t>(mark);
    mark = true;
  }
  // Among n values drawn from d distinct ones about n * n / 2d repeat, so this asks for d > 8,000.
  return repeats <= sample * sample / 16'000;
}

}  // namespace wharf
