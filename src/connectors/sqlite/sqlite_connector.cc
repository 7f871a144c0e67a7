#include "connectors/sqlite/sqlite_connector.h"

#include "connectors/sql/sql_connector.h"
#include "connectors/sqlite/sqlite_database.h"
#include "connectors/sqlite/sqlite_snapshot.h"
#include "formats/registry/formats.h"

namespace wharf {
namespace {

bool IsDatabaseFile(std::string_view scheme, const std::string& location) {
  return scheme.empty() && !location.ends_with('/') && FormatOfExtension(location) == "SQLite";
}

}  // namespace

ConnectorSpec SqliteConnector() {
  return SqlConnector({.name = "SQLite", .claims = IsDatabaseFile}, OpenSqlite, SnapshotSqlite);
}

}  // namespace wharf
