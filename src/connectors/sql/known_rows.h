#pragma once

#include <span>
#include <vector>

#include "connectors/sql/database.h"

namespace wharf {

/// Hashes of the rows that a table holds, by which rows that equal them need not be sent.
///
/// Whatever is sent is compared again by the server. So it does no harm to know only some of the
/// table's rows, or to take two equal values for different.
class KnownRows {
 public:
  struct Fingerprint {
    uint64_t key;
    uint64_t row;
  };

  /// Reads as many of the table's rows as fit in the spec's buffer. The key must be unique, and the
  /// rows that are read must stay as they are until the commit.
  KnownRows(Database& database, const std::string& table, uint64_t expected_rows,
            const LoadSpec& spec);

  /// Thread-safe. `values` start with the spec's columns.
  std::vector<Fingerprint> FingerprintsOf(std::span<const Column> values) const;

  /// The indexes of the rows that must be sent. Call it in source order.
  std::vector<uint32_t> Sift(std::span<const Fingerprint> rows);

  // Of the rows that were not sent.
  uint64_t unchanged() const { return unchanged_; }
  /// Those that lost to a later row with their key.
  uint64_t superseded() const { return superseded_; }

 private:
  enum class State : uint8_t { kFree, kUnseen, kMatched, kSent };

  /// The slot that has `key`, else a free one.
  size_t SlotOf(uint64_t key) const;

  const LoadSpec& spec_;
  uint64_t seed_;
  std::vector<Fingerprint> slots_;
  std::vector<State> states_;
  uint64_t unchanged_ = 0;
  uint64_t superseded_ = 0;
};

}  // namespace wharf
