#pragma once

#include <sys/stat.h>

#include <string>

#include "base/file.h"
#include "formats/format.h"

namespace wharf {

/// A regular file. Opening it fails if it is no longer as `listed`, since all passes must agree.
InputFile LocalFile(const std::string& path, const struct stat& listed);

/// A pipe. What is read of it is kept in a temporary file, for later passes to read again.
InputFile PipedFile(File pipe);

}  // namespace wharf
