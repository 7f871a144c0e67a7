#pragma once

#include <arrow/io/interfaces.h>

#include <memory>

#include "formats/format.h"

namespace wharf {

std::shared_ptr<arrow::io::RandomAccessFile> AsArrowFile(std::shared_ptr<Input> input);
std::shared_ptr<arrow::io::OutputStream> AsArrowStream(Output output);

}  // namespace wharf
