#pragma once

#include "engine/connector_spec.h"

namespace wharf {

ConnectorSpec HiveConnector();

}  // namespace wharf
