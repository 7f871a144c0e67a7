#include "connectors/odbc/odbc_connector.h"

#include "connectors/odbc/odbc_database.h"
#include "connectors/odbc/odbc_snapshot.h"
#include "connectors/sql/sql_connector.h"

namespace wharf {

ConnectorSpec OdbcConnector() {
  // These read the location from the request, since placeholders expand setting by setting.
  return SqlConnector(
      {.name = "ODBC", .schemes = {"oracle"}, .is_connection_string = odbc::IsOdbcLocation},
      [](const std::string&, const ExportRequest& request) { return ConnectOdbc(request); },
      [](const std::string&, const ExportRequest& request) { return SnapshotOdbc(request); });
}

}  // namespace wharf
