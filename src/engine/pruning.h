#pragma once

#include <vector>

#include "engine/request.h"
#include "types/batch.h"

namespace wharf {

/// Which partitions can hold rows that pass `--where`, `--since` and `--until`. `values` has a row
/// for each partition, and a column of untyped text for each of `keys`.
std::vector<bool> WantedPartitions(const ExportRequest& request, const Schema& keys,
                                   const Batch& values);

}  // namespace wharf
