#pragma once

#include "engine/connectors.h"
#include "engine/progress.h"
#include "engine/report.h"
#include "engine/request.h"

namespace wharf {

/// Plans and runs one export. A failure is part of the report, not an exception.
Report RunExport(const ExportRequest& request, const Connectors& connectors, Progress& progress);

}  // namespace wharf
