#pragma once

#include "engine/increment.h"

namespace wharf {

/// The increment of `--changes`. Its calls may throw `RecordStale`.
std::unique_ptr<Increment> FindChanges(const IncrementSetting& setting);

}  // namespace wharf
