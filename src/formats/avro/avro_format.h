#pragma once

#include "formats/format.h"

namespace wharf {

const Format& AvroFormat();

}  // namespace wharf
