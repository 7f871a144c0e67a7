#include "connectors/registry/known_connectors.h"

#include <array>

#include "connectors/files/files_connector.h"
#include "connectors/hive/hive_connector.h"
#include "connectors/hyper/hyper_connector.h"
#include "connectors/maprdb/maprdb_connector.h"
#include "connectors/mysql/mysql_connector.h"
#include "connectors/odbc/odbc_connector.h"
#include "connectors/postgres/postgres_connector.h"
#include "connectors/powerbi/powerbi_connector.h"
#include "connectors/sqlite/sqlite_connector.h"
#include "connectors/tableau/tableau_connector.h"

namespace wharf {

std::span<const ConnectorSpec> KnownConnectors() {
  static const std::array kConnectors = {
      PostgresConnector(), MysqlConnector(),  OdbcConnector(),
      SqliteConnector(),   HiveConnector(),   TableauConnector(),
      PowerBiConnector(),  MaprDbConnector(), HyperConnector(),
      FilesConnector(),  // Last, since it claims every path.
  };
  return kConnectors;
}

}  // namespace wharf
