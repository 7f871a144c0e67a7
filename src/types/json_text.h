#pragma once

#include <string_view>

#include "types/column.h"

namespace wharf {

class JsonCursor;

/// Each value as JSON text, of kind kJson; a NULL stays NULL. Bytes are base64, dates and the
/// floats that JSON lacks are strings, and a map is an object with its keys as text.
Column RenderJson(const Column& column);

/// The rows of a struct one after another, each an object on one line between `before` and `after`.
Buffer JoinJsonObjects(const Column& structs, std::string_view before, std::string_view after);

void AppendJsonString(std::string_view text, Buffer& out);
/// The same, faster, for text that is followed by padding.
void AppendPaddedJsonString(std::string_view text, Buffer& out);

/// Appends padded JSON without its white space, and with NaN and the infinities as strings.
void AppendCompactJson(std::string_view json, Buffer& out);

bool IsJson(std::string_view text);
/// The same, faster, for many texts that are padded.
bool IsJson(std::string_view text, JsonCursor& cursor);

}  // namespace wharf
