#include "formats/xlsx/xlsx_format.h"

namespace wharf {

const Format& XlsxFormat() { throw Error(Code::kUsage, "this format is not supported"); }

}  // namespace wharf
