#pragma once

#include <span>

#include "engine/connector_spec.h"

namespace wharf {

/// A location belongs to the first that claims it. The last is that of plain files.
std::span<const ConnectorSpec> KnownConnectors();

}  // namespace wharf
