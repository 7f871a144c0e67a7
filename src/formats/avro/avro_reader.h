#pragma once

#include "formats/format.h"

namespace wharf::avro {

std::unique_ptr<FileReader> OpenReader(const InputFile& file, const ReadOptions& options);

}  // namespace wharf::avro
