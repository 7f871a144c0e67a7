#pragma once

#include "engine/connector_spec.h"

namespace wharf {

ConnectorSpec PowerBiConnector();

}  // namespace wharf
