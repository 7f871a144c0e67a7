#pragma once

// For --verify: a summary of rows that does not depend on their order or on how a server spells
// them.

#include <span>
#include <string>
#include <vector>

#include "connectors/sql/database.h"

namespace wharf {

struct Digest {
  uint64_t rows = 0;
  uint64_t sum = 0;

  void Add(std::span<const uint64_t> hashes);
  Digest operator-(const Digest& other) const { return {rows - other.rows, sum - other.sum}; }
  bool operator==(const Digest&) const = default;
};

/// A hash of each row of the leading `values`, which `columns` describe. Empty without columns.
std::vector<uint64_t> HashRows(std::span<const Column> values,
                               std::span<const TargetColumn> columns);

/// Reads every row of `table`.
Digest ReadDigest(Database& database, const std::string& table,
                  std::span<const TargetColumn> columns);

/// Throws `Code::kMismatch` unless the two are equal.
void RequireSameRows(const Digest& sent, const Digest& found);

}  // namespace wharf
