#pragma once

#include "engine/filtered_source.h"
#include "engine/plan.h"

namespace wharf {

/// Tells the sink which old rows `--replace-where`, `--partition`, `--since` and `--until` let it
/// remove. The arguments must outlive `spec`.
void DescribeScope(const FilteredSource& source, const Plan& plan, const Sink& sink,
                   const ExportRequest& request, LoadSpec& spec);

}  // namespace wharf
