#pragma once

#include <cstdint>

namespace wharf {

enum class Workload : uint8_t {
  /// Batches come and go all the time, so their pages are kept and not faulted in again.
  kExporting,
  /// What a burst of requests has used goes back to the system.
  kServing,
};

/// Call before any thread starts.
void SetUpAllocator(Workload workload);

}  // namespace wharf
