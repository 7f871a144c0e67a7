#pragma once

#include "formats/format.h"

namespace wharf {

/// Both read any layout of JSON. One writes an array, and the other lines.
const Format& JsonFormat();
const Format& JsonLinesFormat();

}  // namespace wharf
