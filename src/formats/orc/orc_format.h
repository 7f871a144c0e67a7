#pragma once

#include "formats/format.h"

namespace wharf {

const Format& OrcFormat();

}  // namespace wharf
