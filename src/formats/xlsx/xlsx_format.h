#pragma once

#include "formats/format.h"

namespace wharf {

const Format& XlsxFormat();

}  // namespace wharf
