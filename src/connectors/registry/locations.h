#pragma once

#include "engine/connectors.h"

namespace wharf {

/// Picks the connector for each end of a request by how its location is written.
Connectors AllConnectors();

/// A location for a path, whatever that holds.
std::string FileLocation(const std::string& path);

// These throw for a location that is of no known kind.

/// Whether it holds tables, as opposed to being one.
bool IsDatabase(const std::string& location);
/// Whether the sink itself remembers rows whose reply was lost, and takes `--assume`.
bool KeepsOwnDoubts(const std::string& location);
/// The tables in the default schema of a database.
std::vector<std::string> TablesAt(const std::string& location);
/// Signs in, or looks whether it is there, and changes nothing. Throws what goes wrong.
void Probe(const std::string& location);

}  // namespace wharf
