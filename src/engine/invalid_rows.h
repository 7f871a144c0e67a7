#pragma once

// Turns what was found wrong with a batch into errors and lines of the rejects file.

#include <optional>
#include <span>

#include "base/buffer.h"
#include "engine/batch_converter.h"
#include "engine/sink.h"

namespace wharf {

/// The invalid rows of one batch.
struct InvalidRows {
  /// Rows left out.
  uint64_t rejected = 0;
  /// Rows kept with NULL in place of some value.
  uint64_t nulled = 0;
  /// What is wrong with the first of either.
  std::optional<Error> first;
  /// JSON Lines, in source order.
  Buffer log;
};

/// Covers the batch's malformed records too. With `first_only`, stops after one row.
InvalidRows DescribeInvalid(const Batch& batch, std::span<const InvalidValue> invalid,
                            std::span<const ColumnPlan> plan, const Schema& schema,
                            bool first_only);

/// For `--error-column`: why values of each row became NULL.
Column DescribeNulled(const ConvertedBatch& converted, std::span<const ColumnPlan> plan);

InvalidRows DescribeRefused(const Batch& batch, size_t row, const Refusal& refusal,
                            std::span<const ColumnPlan> plan, const Schema& schema);

}  // namespace wharf
