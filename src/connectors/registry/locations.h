#pragma once

#include "engine/connectors.h"

namespace wharf {

/// Picks the connector for each end of a request by how its location is written.
Connectors AllConnectors();

}  // namespace wharf
