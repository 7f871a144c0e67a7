#pragma once

#include "formats/format.h"

namespace wharf::xlsx {

/// Writes a workbook of one sheet, whose rows are compressed as they are encoded.
std::unique_ptr<FileWriter> CreateWriter(Output output, std::span<const TargetColumn> columns,
                                         bool has_header);

}  // namespace wharf::xlsx
