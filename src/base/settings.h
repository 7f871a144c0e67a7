#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace wharf {

/// WHARF_HOME, else "wharf" in the user's data folder. It need not exist.
std::filesystem::path HomeFolder();

/// A value of wharf.toml in that folder, as text. `name` is dotted, as in "decimal.precision".
std::optional<std::string> Setting(const std::string& name);

/// Of the environment; empty if it is not set.
std::string Variable(const char* name);

}  // namespace wharf
