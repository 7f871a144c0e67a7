#include "formats/json/json_format.h"

namespace wharf {

const Format& JsonFormat() { throw Error(Code::kUsage, "this format is not supported"); }
const Format& JsonLinesFormat() { throw Error(Code::kUsage, "this format is not supported"); }

}  // namespace wharf
