#pragma once

#include <string_view>

#include "types/column.h"

namespace wharf {

/// Each value as JSON text, of kind kJson; a NULL stays NULL. Bytes are base64, dates and the
/// floats that JSON lacks are strings, and a map is an object with its keys as text.
Column RenderJson(const Column& column);

void AppendJsonString(std::string_view text, Buffer& out);

bool IsJson(std::string_view text);

}  // namespace wharf
