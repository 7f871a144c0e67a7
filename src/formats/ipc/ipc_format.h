#pragma once

#include "formats/format.h"

namespace wharf {

const Format& IpcFormat();

}  // namespace wharf
