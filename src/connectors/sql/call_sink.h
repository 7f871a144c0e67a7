#pragma once

#include <memory>

#include "connectors/sql/database.h"

namespace wharf {

/// Calls the routine of `--call` once for each row, all in one transaction.
std::unique_ptr<Sink> MakeCallSink(std::unique_ptr<Database> database,
                                   const ExportRequest& request);

}  // namespace wharf
