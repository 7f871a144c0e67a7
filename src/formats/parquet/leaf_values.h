#pragma once

// Parquet stores each leaf of a nested column apart, with levels that say where its values belong.

#include <functional>
#include <optional>

#include "formats/extremes.h"
#include "types/column.h"

namespace parquet {
class ColumnDescriptor;
}

namespace wharf {

/// Whole rows of one leaf, before they are made into pages.
struct LeafValues {
  Buffer repetitions;  ///< A byte for each entry; empty outside lists.
  Buffer definitions;  ///< A byte for each entry: a value, a NULL or an empty list.
  Buffer plain;        ///< The values in the PLAIN encoding, but with a byte for each boolean.
  size_t count = 0;    ///< Of values.

  size_t Bytes() const { return repetitions.size() + definitions.size() + plain.size(); }
  void Append(const LeafValues& more);
  void Clear();
};

/// Calls `take` for each leaf of `column` in order, with its levels and its values.
void Shred(const Column& column, bool nullable,
           const std::function<void(LeafValues levels, const Column& values)>& take);

/// The bytes of one value in `LeafValues::plain`; 0 if each has its length before it.
size_t PlainWidth(const parquet::ColumnDescriptor& leaf);

/// Appends `values`, which are not NULL and have ticks in place of times.
void AppendPlain(const Column& values, const parquet::ColumnDescriptor& leaf, Buffer& out);

/// The bounds as a file's statistics have them. Nothing if they are not known.
std::optional<std::pair<std::string, std::string>> PlainBounds(
    const Extremes& extremes, const parquet::ColumnDescriptor& leaf);

}  // namespace wharf
