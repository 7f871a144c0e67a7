#pragma once

#include "connectors/hive/desk.h"

namespace wharf::hive {

/// The definition that the target is to have: that of the table as it is, or for one that is to be
/// created or recreated, all but its columns. Throws if the request does not go with the table.
Definition WantedTable(Session& session, Desk& desk, const ExportRequest& request);

}  // namespace wharf::hive
