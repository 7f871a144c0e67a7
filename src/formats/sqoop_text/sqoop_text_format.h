#pragma once

#include "formats/format.h"

namespace wharf {

/// Delimited text as `sqoop export` reads it: nothing is guessed, an escape makes the next
/// character plain, text and other columns each have a marker for NULL, and bytes are hexadecimal.
const Format& SqoopTextFormat();

}  // namespace wharf
