#pragma once

#include "formats/format.h"

namespace wharf {

const Format& HiveTextFormat();

}  // namespace wharf
