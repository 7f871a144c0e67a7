#pragma once

#include "formats/format.h"

namespace wharf {

const Format& XmlFormat();

}  // namespace wharf
