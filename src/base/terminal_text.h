#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wharf {

/// With escapes for whatever could steer a terminal.
std::string Printable(std::string_view text);

using Lines = std::vector<std::vector<std::string>>;

/// An indented table of `Printable` cells, each cut to `widest` columns. Requires a line.
std::string Aligned(Lines lines, size_t widest);

}  // namespace wharf
