#pragma once

// Open descriptors as files to read and to write.

#include "base/file.h"
#include "connectors/storage/storage.h"

namespace wharf {

/// A regular file.
std::shared_ptr<Input> AsInput(File file);

/// A pipe. What is read of it is kept in a temporary file, for later passes to read again.
InputFile PipedFile(File pipe);

/// A pipe cannot take bytes back, so they wait in a temporary file until they are published.
std::unique_ptr<NewFile> HeldStream(File stream);

/// The stream gets each byte at once.
std::unique_ptr<NewFile> DirectStream(File stream);

}  // namespace wharf
