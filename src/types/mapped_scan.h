#pragma once

#include <functional>
#include <memory>

#include "types/batch.h"

namespace wharf {

/// A scan whose batches each go through `change`, on the thread that reads them.
std::unique_ptr<Scan> MapBatches(std::unique_ptr<Scan> scan, std::function<void(Batch&)> change);

/// A scan that gives one batch.
std::unique_ptr<Scan> ScanOf(Batch batch);

}  // namespace wharf
