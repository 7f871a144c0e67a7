#pragma once

#include <functional>
#include <memory>

#include "types/batch.h"

namespace wharf {

/// A scan whose batches each go through `change`, on the thread that reads them.
std::unique_ptr<Scan> MapBatches(std::unique_ptr<Scan> scan, std::function<void(Batch&)> change);

/// A scan that gives one batch, or none.
std::unique_ptr<Scan> ScanOf(Batch batch);
std::unique_ptr<Scan> EmptyScan();

/// Calls `look` with each batch, on this thread, until it returns false.
void ForEachBatch(Scan& scan, const std::function<bool(Batch&)>& look);

}  // namespace wharf
