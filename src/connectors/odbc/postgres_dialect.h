#pragma once

#include "connectors/odbc/standard_database.h"

namespace wharf::odbc {

/// PostgreSQL through psqlODBC.
std::unique_ptr<Database> MakePostgresDialect(std::unique_ptr<Connection> connection,
                                              const ExportRequest& request);

}  // namespace wharf::odbc
