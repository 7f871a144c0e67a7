#pragma once

#include <string>

#include "connectors/postgres/connection.h"

namespace wharf::postgres {

/// Writes the rows of a table that this transaction created once more, frozen, so that an older
/// snapshot does not find it empty. Only COPY can freeze, so they pass through a temporary file.
void FreezeRows(Connection& connection, const std::string& table);

}  // namespace wharf::postgres
