#pragma once

#include "engine/connectors.h"
#include "engine/progress.h"
#include "engine/report.h"

namespace wharf {

/// Exports each of `--tables` on its own, parents first. One that fails takes only its children
/// along.
Report RunManyTables(const ExportRequest& request, const Connectors& connectors,
                     Progress& progress);

}  // namespace wharf
