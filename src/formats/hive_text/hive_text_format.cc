#include "formats/hive_text/hive_text_format.h"

namespace wharf {

const Format& HiveTextFormat() { throw Error(Code::kUsage, "this format is not supported"); }

}  // namespace wharf
