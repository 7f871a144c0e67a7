#pragma once

#include <functional>
#include <memory>

#include "formats/compression/decoder.h"

namespace wharf {

/// Told of the totals as they grow, perhaps on another thread. It may throw, to end the reading.
using UnpackWatcher = std::function<void(uint64_t packed, uint64_t unpacked)>;

/// What the decoders of `open` give, as `UnpackedFile::stream` describes it.
std::shared_ptr<Input> StreamedInput(std::function<std::unique_ptr<Decoder>()> open,
                                     UnpackWatcher watch);

}  // namespace wharf
