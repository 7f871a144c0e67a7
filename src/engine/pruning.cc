#include "engine/pruning.h"

namespace wharf {

std::vector<bool> WantedPartitions(const ExportRequest& /*request*/, const Schema& /*keys*/,
                                   const Batch& values) {
  return std::vector<bool>(values.rows, true);
}

}  // namespace wharf
