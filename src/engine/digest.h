#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "types/target_column.h"

namespace wharf {

/// For --verify: a summary of rows that does not depend on their order or on how a target spells
/// them.
struct Digest {
  uint64_t rows = 0;
  uint64_t sum = 0;

  void Add(std::span<const uint64_t> hashes);
  void operator+=(const Digest& more) { *this = {rows + more.rows, sum + more.sum}; }
  Digest operator-(const Digest& other) const { return {rows - other.rows, sum - other.sum}; }
  bool operator==(const Digest&) const = default;
};

/// 1.50 as 1.5, and 2.0 as 2.
std::string_view WithoutTrailingZeros(std::string_view number);

/// A hash of each row of the leading `values`, which `columns` describe. Empty without columns.
std::vector<uint64_t> HashRows(std::span<const Column> values,
                               std::span<const TargetColumn> columns);

/// Throws `Code::kMismatch`, with `hint`, unless the two are equal.
void RequireSameRows(const Digest& sent, const Digest& found, std::string_view hint);

}  // namespace wharf
