#include "formats/ipc/ipc_format.h"

namespace wharf {

const Format& IpcFormat() { throw Error(Code::kUsage, "this format is not supported"); }

}  // namespace wharf
