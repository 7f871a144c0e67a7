#pragma once

#include "cli/command_line.h"

namespace wharf::cli {

/// For the words after `wharf sqoop`. Prints its notes, and may ask for a password and set
/// variables of the environment, so no other thread may have started.
Command ParseSqoop(std::span<const std::string> words);

}  // namespace wharf::cli
