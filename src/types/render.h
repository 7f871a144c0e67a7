#pragma once

#include <optional>
#include <string>

#include "types/column.h"

namespace wharf {

/// The standard text of each value, which reads back as the same value: the shortest digits of a
/// float, ISO dates with a space, instants in UTC with +00:00, bytes as \x and hexadecimal, and
/// nested values as JSON. The result is kString.
Column Render(const Column& column);

/// For a timestamp or an instant: the same with a T for the space, and a Z for +00:00.
Column RenderIso(const Column& column);

/// The same for one value, as a message shows it. Nothing for NULL.
std::optional<std::string> RenderValue(const Column& column, size_t row);

constexpr size_t kUuidLength = 36;

/// Writes sixteen bytes as a UUID. Returns its end.
char* WriteUuid(char* out, const char* bytes);
/// The reverse, for the text of a kUuid.
void ReadUuid(std::string_view text, char* bytes);

}  // namespace wharf
