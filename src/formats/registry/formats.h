#pragma once

#include <string>
#include <string_view>

#include "formats/format.h"

namespace wharf {

/// The format that `--format` calls `name`. Throws `Code::kUsage` if there is none.
const Format& FormatNamed(std::string_view name);

/// The name of the format that the extension of `path` stands for; empty if there is none.
std::string_view FormatOfExtension(std::string_view path);

/// The name of a file's format, from its first bytes and its extension. Throws for a kind of file
/// that is known and cannot be read, so that it is not taken for delimited text.
std::string_view DetectFormat(const InputFile& file);

}  // namespace wharf
