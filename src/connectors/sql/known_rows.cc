#include "connectors/sql/known_rows.h"

#include <algorithm>
#include <random>

#include "connectors/sql/read_back.h"
#include "types/row_hash.h"

namespace wharf {

KnownRows::KnownRows(Database& database, const std::string& table, uint64_t expected_rows,
                     const LoadSpec& spec)
    : spec_(spec), seed_(std::random_device()()) {
  // The expectation is the server's estimate, and may be low.
  const size_t most_slots = spec.buffer_bytes / (sizeof(Fingerprint) + sizeof(State));
  slots_.resize(std::min<uint64_t>(2 * expected_rows + 1024, most_slots));
  states_.resize(slots_.size());
  const std::string rows = fmt::format("{} LIMIT {}", table, slots_.size() * 4 / 5);
  ReadValues(database, rows, spec.columns, [&](auto values, const Findings& findings) {
    std::vector<Fingerprint> prints = FingerprintsOf(values);
    for (const Fingerprint& print : prints) __builtin_prefetch(&slots_[print.key % slots_.size()]);
    // A value that could not be read, such as a zero date, has become NULL, which it is not.
    std::vector<bool> unreadable(prints.size());
    for (const Finding& finding : findings.invalid) unreadable[finding.row] = true;
    for (size_t row = 0; row < prints.size(); ++row) {
      if (unreadable[row]) continue;
      const size_t slot = SlotOf(prints[row].key);
      slots_[slot] = prints[row];
      states_[slot] = State::kUnseen;
    }
  });
}

std::vector<KnownRows::Fingerprint> KnownRows::FingerprintsOf(
    std::span<const Column> values) const {
  std::vector<uint64_t> hashes(values.front().size, seed_);
  const auto mix = [&](bool of_key) {
    for (size_t i = 0; i < spec_.columns.size(); ++i) {
      if (std::ranges::contains(spec_.key, spec_.columns[i].name) == of_key)
        MixIntoHashes(values[i], hashes);
    }
  };
  mix(true);
  std::vector<Fingerprint> prints(hashes.size());
  for (size_t row = 0; row < prints.size(); ++row) prints[row].key = hashes[row];
  mix(false);
  for (size_t row = 0; row < prints.size(); ++row) prints[row].row = hashes[row];
  return prints;
}

std::vector<uint32_t> KnownRows::Sift(std::span<const Fingerprint> rows) {
  std::vector<uint32_t> to_send;
  for (uint32_t row = 0; row < rows.size(); ++row) {
    const size_t slot = SlotOf(rows[row].key);
    State& state = states_[slot];
    if (state == State::kMatched) {
      --unchanged_;
      ++superseded_;
    }
    // Once a row of a key has been sent, every later one must follow, to win over it.
    if (state != State::kFree && state != State::kSent)
      state = slots_[slot].row == rows[row].row ? State::kMatched : State::kSent;
    if (state == State::kMatched) {
      ++unchanged_;
    } else {
      to_send.push_back(row);
    }
  }
  return to_send;
}

size_t KnownRows::SlotOf(uint64_t key) const {
  size_t slot = key % slots_.size();
  while (states_[slot] != State::kFree && slots_[slot].key != key)
    slot = slot + 1 == slots_.size() ? 0 : slot + 1;
  return slot;
}

}  // namespace wharf
