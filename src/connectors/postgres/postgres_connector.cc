#include "connectors/postgres/postgres_connector.h"

#include "connectors/postgres/postgres_database.h"
#include "connectors/postgres/postgres_snapshot.h"
#include "connectors/sql/sql_connector.h"

namespace wharf {

ConnectorSpec PostgresConnector() {
  return SqlConnector({.name = "PostgreSQL",
                       .schemes = {"postgresql"},
                       .aliases = {"postgres"},
                       .target_options = {"call"}},
                      ConnectPostgres, SnapshotPostgres);
}

}  // namespace wharf
