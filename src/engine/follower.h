#pragma once

#include "engine/increment.h"

namespace wharf {

/// For `ExportRequest::follows_increments`. The position is the number of the last one delivered.
std::unique_ptr<Increment> FollowIncrements(const IncrementSetting& setting);

}  // namespace wharf
