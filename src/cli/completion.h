#pragma once

// Shell completion. A shell's script only asks `wharf complete WORDS`, so it never goes stale.

#include <span>
#include <string>

#include "cli/verbs.h"

namespace wharf::cli {

std::string CompletionHelp();

/// For the words after `wharf completion`. Throws `Code::kUsage` unless they name one shell.
std::string CompletionScript(std::span<const std::string> arguments);

/// What the last of `words` can become: a line for each, with a tab before any description.
/// `words` follow the program's name, and the last may be empty. Given no lines, a shell offers
/// files.
std::string Complete(std::span<const Verb> catalog_verbs, std::span<const std::string> words);

}  // namespace wharf::cli
