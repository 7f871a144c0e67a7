#include "connectors/odbc/odbc_database.h"

#include "connectors/odbc/dialects.h"
#include "connectors/odbc/oracle_dialect.h"
#include "connectors/odbc/postgres_dialect.h"

namespace wharf {

std::unique_ptr<Database> ConnectOdbc(const ExportRequest& request) {
  auto [connection, dialect] = odbc::OpenSession(request.target, request.password_file);
  if (dialect == odbc::Dialect::kOracle)
    return odbc::MakeOracleDialect(std::move(connection), request);
  if (dialect == odbc::Dialect::kPostgres)
    return odbc::MakePostgresDialect(std::move(connection), request);
  return std::make_unique<odbc::StandardDatabase>(std::move(connection), request);
}

}  // namespace wharf
