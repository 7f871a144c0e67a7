#pragma once

#include "connectors/storage/storage.h"

namespace wharf {

/// The file system of this machine.
std::shared_ptr<Storage> LocalStorage();

}  // namespace wharf
