#pragma once

#include "connectors/odbc/standard_database.h"

namespace wharf::odbc {

/// Oracle, 12.2 or later.
std::unique_ptr<Database> MakeOracleDialect(std::unique_ptr<Connection> connection,
                                            const ExportRequest& request);

}  // namespace wharf::odbc
