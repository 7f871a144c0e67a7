#pragma once

#include "formats/format.h"

namespace wharf {

std::unique_ptr<FileReader> OpenIpcReader(const InputFile& file, const ReadOptions& options);

}  // namespace wharf
