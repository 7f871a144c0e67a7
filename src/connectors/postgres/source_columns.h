#pragma once

#include "connectors/postgres/connection.h"
#include "connectors/sql/snapshot.h"
#include "engine/request.h"

namespace wharf::postgres {

/// Fills in the columns of a selection that has its `from`, so that `DecodeRows` can read them. An
/// array that `types` declares to be a string is read as its text.
void DescribeColumns(Connection& connection, std::span<const ColumnSetting> types,
                     Selection& selection);

}  // namespace wharf::postgres
