#include "connectors/mysql/mysql_connector.h"

#include "connectors/mysql/mysql_database.h"
#include "connectors/mysql/mysql_snapshot.h"
#include "connectors/sql/sql_connector.h"

namespace wharf {

ConnectorSpec MysqlConnector() {
  return SqlConnector(
      {.name = "MySQL", .schemes = {"mysql"}, .aliases = {"mariadb"}, .target_options = {"call"}},
      ConnectMysql, SnapshotMysql);
}

}  // namespace wharf
