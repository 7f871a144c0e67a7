#pragma once

#include <memory>

#include "connectors/sql/database.h"

namespace wharf {

/// The sink for a table of any SQL database.
std::unique_ptr<Sink> MakeSqlSink(std::unique_ptr<Database> database, const ExportRequest& request);

}  // namespace wharf
