#pragma once

// Arrow IPC. Both formats read both layouts, and differ in which they write.

#include "formats/format.h"

namespace wharf {

/// The file layout, which is also Feather 2.
const Format& IpcFormat();
const Format& IpcStreamFormat();

}  // namespace wharf
