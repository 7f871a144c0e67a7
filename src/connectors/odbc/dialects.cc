#include "connectors/odbc/dialects.h"

#include "base/strings.h"
#include "connectors/odbc/oracle_sql.h"
#include "connectors/odbc/postgres_driver.h"
#include "connectors/odbc/statement.h"

namespace wharf::odbc {
namespace {

/// What these do to a value or a table does not show through ODBC, but does to their own
/// connectors.
void RefuseIfBetterServed(const std::string& server) {
  const bool is_mysql = server == "mysql" || server == "mariadb";
  if (!is_mysql && server != "sqlite") return;
  throw Error(Code::kRefused, "an export with {} cannot be kept exact through ODBC", server)
      .Hint(is_mysql ? "use a mysql:// URL" : "give the path of the database file");
}

}  // namespace

Session OpenSession(const std::string& location, const std::string& password_file) {
  Address address = Address::Parse(location, password_file);
  std::string dialect = address.dialect();
  if (!dialect.empty() && dialect != "standard" && dialect != "postgresql" && dialect != "oracle") {
    throw Error(Code::kUsage, "WharfDialect takes standard, postgresql or oracle");
  }
  auto connection = std::make_unique<Connection>(std::move(address));
  const std::string server = LowerAscii(connection->Info(SQL_DBMS_NAME));
  RefuseIfBetterServed(server);
  if (connection->Info(SQL_IDENTIFIER_QUOTE_CHAR) != "\"") {
    throw Error(Code::kRefused, "{} does not take names in double quotes, as standard SQL has them",
                connection->address().Name());
  }
  if (dialect.empty()) dialect = server;
  if (dialect == "oracle") {
    connection->ClassifyWith(oracle::FaultOf);
    Statement(*connection)
        .Execute("ALTER SESSION SET NLS_NUMERIC_CHARACTERS = '.,' NLS_CALENDAR = 'GREGORIAN'");
    return {std::move(connection), Dialect::kOracle};
  }
  if (dialect != "postgresql") return {std::move(connection), Dialect::kStandard};
  connection = WithDriverSettings(std::move(connection));
  connection->ClassifyWith(PostgresFault);
  return {std::move(connection), Dialect::kPostgres};
}

}  // namespace wharf::odbc
