#include "formats/orc/orc_format.h"

namespace wharf {

const Format& OrcFormat() { throw Error(Code::kUsage, "this format is not supported"); }

}  // namespace wharf
