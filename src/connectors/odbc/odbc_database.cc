#include "connectors/odbc/odbc_database.h"

#include "base/strings.h"
#include "connectors/odbc/oracle_dialect.h"
#include "connectors/odbc/postgres_dialect.h"

namespace wharf {
namespace {

/// What these do to a value or a table does not show through ODBC, but does to their own
/// connectors.
void RefuseIfBetterServed(const std::string& server) {
  const bool is_mysql = server == "mysql" || server == "mariadb";
  if (!is_mysql && server != "sqlite") return;
  throw Error(Code::kRefused, "an export to {} cannot be kept exact through ODBC", server)
      .Hint(is_mysql ? "use a mysql:// URL" : "give the path of the database file");
}

}  // namespace

std::unique_ptr<Database> ConnectOdbc(const ExportRequest& request) {
  odbc::Address address = odbc::Address::Parse(request.target, request.password_file);
  std::string dialect = address.dialect();
  if (!dialect.empty() && dialect != "standard" && dialect != "postgresql" && dialect != "oracle") {
    throw Error(Code::kUsage, "WharfDialect takes standard, postgresql or oracle");
  }
  auto connection = std::make_unique<odbc::Connection>(std::move(address));
  const std::string server = LowerAscii(connection->Info(SQL_DBMS_NAME));
  RefuseIfBetterServed(server);
  if (connection->Info(SQL_IDENTIFIER_QUOTE_CHAR) != "\"") {
    throw Error(Code::kRefused, "{} does not take names in double quotes, as standard SQL has them",
                connection->address().Name());
  }
  if (dialect.empty()) dialect = server;
  if (dialect == "oracle") return odbc::MakeOracleDialect(std::move(connection), request);
  if (dialect == "postgresql") return odbc::MakePostgresDialect(std::move(connection), request);
  return std::make_unique<odbc::StandardDatabase>(std::move(connection), request);
}

}  // namespace wharf
