#pragma once

// Rows that the server has, copied out and in again: COPY can do what INSERT cannot.

#include <string>

#include "connectors/postgres/connection.h"
#include "connectors/postgres/copy_writer.h"

namespace wharf::postgres {

/// Writes the rows of a table that this transaction created once more, frozen, so that an older
/// snapshot does not find it empty. They pass through a temporary file.
void FreezeRows(Connection& connection, const std::string& table);

/// Feeds the committed rows of `table` to a binary COPY, which stores many rows at once, and
/// returns how many it stored.
uint64_t CopyAcross(Connection& from, const std::string& table, Connection& to,
                    const CopyPlan& copy);

}  // namespace wharf::postgres
