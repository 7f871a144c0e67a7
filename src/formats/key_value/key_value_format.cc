#include "formats/key_value/key_value_format.h"

namespace wharf {

const Format& KeyValueFormat() { throw Error(Code::kUsage, "this format is not supported"); }

}  // namespace wharf
