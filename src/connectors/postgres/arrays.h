#pragma once

#include "types/column.h"

namespace wharf::postgres {

/// Each list in the text form of an array, such as {"1",NULL}. A list of lists has two dimensions.
Column RenderArrays(const Column& lists);

}  // namespace wharf::postgres
