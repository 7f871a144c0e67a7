#include "formats/avro/avro_format.h"

namespace wharf {

const Format& AvroFormat() { throw Error(Code::kUsage, "this format is not supported"); }

}  // namespace wharf
