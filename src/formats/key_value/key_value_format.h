#pragma once

#include "formats/format.h"

namespace wharf {

const Format& KeyValueFormat();

}  // namespace wharf
