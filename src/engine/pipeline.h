#pragma once

#include <functional>

#include "engine/request.h"
#include "types/batch.h"

namespace wharf {

/// How a request's threads and memory are shared out.
struct Resources {
  size_t threads;
  size_t batch_bytes;
  /// For results that wait their turn.
  size_t queue_bytes;
  /// For the sink's own buffers.
  size_t sink_bytes;

  static Resources For(const ExportRequest& request, size_t columns = 1);
};

/// The result of the parallel work on one batch.
struct Delivery {
  /// The memory that `deliver` holds.
  size_t bytes = 0;
  std::move_only_function<void()> deliver;
};

/// The row ids of one scan: all, or those of one share among several.
struct IdRange {
  RowId first = 0;
  RowId last = INT64_MAX;

  static IdRange OfShare(size_t share, size_t shares);
};

/// Reads a scan and calls `work` on each batch, in parallel, and runs the deliveries on the calling
/// thread in source order. Reading pauses while waiting deliveries exceed the queue's bytes.
///
/// An exception surfaces at its place in that order, so the outcome does not depend on the threads.
void RunPipeline(Scan& scan, const Resources& resources, const std::function<Delivery(Batch)>& work,
                 IdRange ids = {});

/// Calls `work` with each number below `count`, on up to `threads` threads. After an exception no
/// more calls begin, and that of the lowest number surfaces.
void ForEachInParallel(size_t count, size_t threads, const std::function<void(size_t)>& work);

}  // namespace wharf
