#pragma once

#include <memory>

#include "engine/source.h"

namespace wharf {

/// Up to `count` rows of `whole`, after its first `skipped`. It reads on one thread, and no further
/// than it must.
std::unique_ptr<Source> Slice(std::unique_ptr<Source> whole, uint64_t skipped, uint64_t count);

}  // namespace wharf
