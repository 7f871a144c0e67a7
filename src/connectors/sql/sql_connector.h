#pragma once

#include "connectors/sql/database.h"
#include "connectors/sql/snapshot.h"
#include "engine/connector_spec.h"

namespace wharf {

/// Completes the spec of a SQL database, given its name, its locations and any options of its own.
ConnectorSpec SqlConnector(ConnectorSpec spec,
                           ConnectorSpec::Opener<std::unique_ptr<Database>> connect,
                           const ConnectorSpec::Opener<std::shared_ptr<Snapshot>>& snapshot);

/// Puts `table` in place of the * of `--table`, which may have a schema.
void AimAtSqlTable(const std::string& table, ExportRequest& request);

}  // namespace wharf
