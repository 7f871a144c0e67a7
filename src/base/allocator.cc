#include "base/allocator.h"

#include <malloc.h>

#include <cstdlib>

#include "base/units.h"

namespace wharf {

void SetUpAllocator(Workload workload) {
  const bool keeps_pages = workload == Workload::kExporting;
  // NOLINTBEGIN(concurrency-mt-unsafe): no thread has started.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, keeps_pages ? 128 * kMiB : 64 * kKiB);
  mallopt(M_TOP_PAD, keeps_pages ? 4 * kMiB : 0);
  // Arrow's own allocator can crash in a new thread when its library was loaded late, as it is
  // here.
  setenv("ARROW_DEFAULT_MEMORY_POOL", "system", 1);
  // NOLINTEND(concurrency-mt-unsafe)
}

}  // namespace wharf
