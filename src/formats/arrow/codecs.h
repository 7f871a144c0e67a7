#pragma once

#include <arrow/util/compression.h>

#include <string_view>

#include "base/buffer.h"

namespace wharf {

/// Replaces what `out` holds, and returns that.
std::string_view Compress(arrow::util::Codec& codec, std::string_view bytes, Buffer& out);

/// The reverse, for bytes that may fill the capacity of `out` and no more.
std::string_view Decompress(arrow::util::Codec& codec, std::string_view bytes, Buffer& out);

}  // namespace wharf
