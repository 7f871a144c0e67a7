#pragma once

#include "engine/request.h"

namespace wharf {

/// Throws `Code::kUsage` for options that contradict each other, or would have no effect.
void CheckRequest(const ExportRequest& request);

}  // namespace wharf
