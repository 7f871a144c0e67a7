#pragma once

#include <span>

#include "engine/plan.h"

namespace wharf {

/// Changes the plans of `mapping`'s columns for `--type-profile`, `--date-pattern` and the
/// precision of decimals. Without a `sink`, only for the last.
void ApplyTypeProfile(const Mapping& mapping, const Sink* sink, const ExportRequest& request,
                      std::span<ColumnPlan> plans);

}  // namespace wharf
