#include "formats/xml/xml_format.h"

namespace wharf {

const Format& XmlFormat() { throw Error(Code::kUsage, "this format is not supported"); }

}  // namespace wharf
