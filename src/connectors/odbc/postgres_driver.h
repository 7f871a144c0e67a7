#pragma once

// What psqlODBC needs to be told, for reading and for loading.

#include <memory>

#include "connectors/odbc/connection.h"

namespace wharf::odbc {

/// Whatever a data source says, psqlODBC is not to set savepoints of its own, whose release takes
/// ours along, nor to change line breaks or empty texts.
std::unique_ptr<Connection> WithDriverSettings(std::unique_ptr<Connection> connection);

/// Without a cursor it holds a whole result in memory.
void UseCursors(const Connection& connection, bool uses);

Fault PostgresFault(const Diagnostic& diagnostic);

}  // namespace wharf::odbc
