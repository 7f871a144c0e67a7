#pragma once

#include "formats/format.h"

namespace wharf::orc {

std::unique_ptr<FileReader> OpenReader(const InputFile& file, const ReadOptions& options);

}  // namespace wharf::orc
