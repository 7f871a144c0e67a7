#pragma once

#include "engine/sink.h"

namespace wharf {

/// Lets an incremental export go to one new file. It starts from the position `text`, which is
/// empty at first, and leaves the next in `next` if that differs. The caller stores both together.
std::unique_ptr<Sink> WithPosition(std::unique_ptr<Sink> file, std::string text, std::string& next);

}  // namespace wharf
