#pragma once

#include <memory>
#include <string>

#include "connectors/sql/database.h"

namespace wharf {

/// The database file at `path`. One that is missing is created, and removed again on failure.
std::unique_ptr<Database> OpenSqlite(const std::string& path, const ExportRequest& request);

}  // namespace wharf
