#pragma once

#include "formats/format.h"

namespace wharf {

const Format& JsonFormat();
const Format& JsonLinesFormat();

}  // namespace wharf
