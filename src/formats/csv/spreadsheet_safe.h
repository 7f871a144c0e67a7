#pragma once

#include "types/column.h"

namespace wharf {

/// Puts an apostrophe before each text that a spreadsheet would run as a formula. A text that is
/// just a number, such as -5, stays.
Column DisarmFormulas(const Column& text);

}  // namespace wharf
