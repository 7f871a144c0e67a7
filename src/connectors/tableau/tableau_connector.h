#pragma once

#include "engine/connector_spec.h"

namespace wharf {

ConnectorSpec TableauConnector();

}  // namespace wharf
