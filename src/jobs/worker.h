#pragma once

#include <cstdint>

namespace wharf {

/// The whole work of the process that a `Dispatcher` starts for a run. Its standard error is the
/// run's log, locked. It records how the run ends, so it needs nobody to wait for it.
void Work(int64_t run);

}  // namespace wharf
