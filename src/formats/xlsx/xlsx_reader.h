#pragma once

#include "formats/format.h"

namespace wharf::xlsx {

/// Null if the workbook's only sheet holds nothing.
std::unique_ptr<FileReader> OpenReader(const InputFile& file, const ReadOptions& options);

}  // namespace wharf::xlsx
