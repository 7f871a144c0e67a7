#pragma once

#include "jobs/run_context.h"

namespace wharf {

/// Makes the kept sheets of a workbook, import or upload, and has them on disk. They become its
/// result only with `Ending::record`. A failure is thrown.
Ending RunWorkbook(RunContext& context);

}  // namespace wharf
