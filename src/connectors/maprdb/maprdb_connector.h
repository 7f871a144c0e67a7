#pragma once

#include "engine/connector_spec.h"

namespace wharf {

ConnectorSpec MaprDbConnector();

}  // namespace wharf
