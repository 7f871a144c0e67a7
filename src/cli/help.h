#pragma once

#include <array>
#include <string>

#include "cli/verbs.h"

namespace wharf::cli {

/// The commands that need no catalog. Each has a parser of its own, and so no `run`.
std::vector<Verb> BasicVerbs();

std::string MainHelp(std::span<const Verb> verbs);
/// A line for each.
std::string VerbsHelp(std::span<const Verb> verbs);
std::string VerbHelp(const Verb& verb);
std::string ExportHelp();
std::string InspectHelp();

std::string StateHelp();
std::string InstallHelp();
std::string SqoopHelp();

/// The options of an export that `wharf state` takes too.
constexpr auto kStateOptions = std::to_array<std::string_view>(
    {"name", "table", "state-table", "state", "password-file", "lock-timeout"});

}  // namespace wharf::cli
