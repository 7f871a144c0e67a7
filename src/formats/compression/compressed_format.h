#pragma once

#include <memory>
#include <string>

#include "formats/compression/compression.h"
#include "formats/format.h"

namespace wharf {

/// Writes the files of `plain` compressed. In a zip archive, the one member is called `member`.
std::shared_ptr<const Format> CompressedFormat(const Format& plain, Compression compression,
                                               std::string member);

}  // namespace wharf
