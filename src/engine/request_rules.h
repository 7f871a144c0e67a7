#pragma once

#include "engine/request.h"

namespace wharf {

/// The request with the time and the settings filled in. Throws `Code::kUsage` for options that
/// contradict each other, or would have no effect.
ExportRequest Completed(ExportRequest request);

}  // namespace wharf
