#pragma once

// A decimal without a precision, such as PostgreSQL's plain `numeric`, goes into Parquet as text.
// SQL would then find 9 greater than 10.

#include "engine/plan.h"
#include "jobs/stored_sheet.h"

namespace wharf {

/// Writes what `plan` has left in `part` once more, as `file`, with a decimal type for each such
/// column. One that 38 digits cannot hold stays text, and gets an `exact_type`. Returns `part` if
/// it has none.
StoredPart WithTypedDecimals(const StoredPart& part, const Plan& plan, const std::string& file);

}  // namespace wharf
