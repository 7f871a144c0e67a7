#pragma once

// ORC's run-length encodings, written. What two calls append reads as one stream, but for bits.

#include <span>
#include <string_view>

#include "base/buffer.h"

namespace wharf::orc {

void AppendByteRuns(std::string_view bytes, Buffer& out);

/// Takes a byte of 0 or 1 for each bit, with padding. Unless the stream ends, they must be eights.
void AppendBitRuns(std::string_view flags, Buffer& out);

/// In the second version of the encoding.
void AppendIntegerRuns(std::span<const int64_t> values, bool is_signed, Buffer& out);

}  // namespace wharf::orc
