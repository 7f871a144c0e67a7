#pragma once

#include "engine/connector_spec.h"

namespace wharf {

ConnectorSpec HyperConnector();

}  // namespace wharf
