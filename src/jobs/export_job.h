#pragma once

#include "jobs/run_context.h"

namespace wharf {

/// Runs the context's job, or where it has no run, rehearses it. A failure of the export is in the
/// ending; one before that is thrown.
Ending RunExportJob(RunContext& context);

/// The `row`, `column` and `reason` of each value that does not fit the target, among the first
/// `rows`.
Json InvalidCellsOf(RunContext& context, uint64_t rows);

}  // namespace wharf
