#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wharf {

/// Splits at blanks, with the quotes and backslashes of a POSIX shell. Nothing is expanded. Throws
/// `Code::kUsage` for a quote that is not closed.
std::vector<std::string> SplitShellWords(std::string_view line);

/// What a shell reads as this one word.
std::string ShellWord(std::string_view text);

}  // namespace wharf
