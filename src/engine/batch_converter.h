#pragma once

#include <map>
#include <span>
#include <vector>

#include "engine/plan.h"
#include "types/batch.h"

namespace wharf {

/// A value that does not fit.
struct InvalidValue {
  uint32_t row;
  uint32_t column;  ///< Index in the plan.
  Problem problem;
  /// Its row is left out; otherwise the value became NULL.
  bool drops_row;
};

/// Values that a server refused in an earlier attempt, by row and column of the plan, with why.
using RefusedValues = std::map<std::pair<RowId, uint32_t>, std::string>;

struct ConvertedBatch {
  /// One for each column of the plan, without the rows that were left out.
  std::vector<Column> columns;
  size_t rows = 0;
  /// The source row of each row. Empty when none was left out.
  std::vector<uint32_t> kept;
  /// By row. A row that is left out has one entry.
  std::vector<InvalidValue> invalid;
  /// For each source column, whether any of its values did not fit.
  std::vector<bool> failed;
  uint64_t cut_times = 0;
  /// Digits were cut in a column that `could_keep_nanos`.
  bool needs_nanos = false;

  size_t SourceRow(size_t row) const { return kept.empty() ? row : kept[row]; }
};

/// Converts and checks every value. With `null_invalid`, one that does not fit becomes NULL where
/// its column allows that; any other costs its row. A row that deletes its key needs no other
/// value.
ConvertedBatch ConvertBatch(const Batch& batch, std::span<const ColumnPlan> plan, bool null_invalid,
                            const RefusedValues& refused = {});

}  // namespace wharf
