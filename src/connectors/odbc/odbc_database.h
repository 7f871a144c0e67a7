#pragma once

#include <memory>

#include "connectors/odbc/address.h"
#include "connectors/sql/database.h"

namespace wharf {

/// Connects to the request's target, for which `odbc::IsOdbcLocation` holds, and chooses its
/// dialect.
std::unique_ptr<Database> ConnectOdbc(const ExportRequest& request);

}  // namespace wharf
