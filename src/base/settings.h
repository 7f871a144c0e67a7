#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace wharf {

/// WHARF_HOME, else "wharf" in the user's data folder. It need not exist.
std::filesystem::path HomeFolder();

/// A value of wharf.toml in that folder, as text. `name` is dotted, as in "decimal.precision".
std::optional<std::string> Setting(const std::string& name);

/// Makes `Setting` give this value in this process. No other thread may be reading settings.
void OverrideSetting(const std::string& name, std::string value);

/// A setting that is a whole number, `usual` if it is not set. Throws for one below `least`.
uint64_t CountSetting(const std::string& name, uint64_t usual, uint64_t least);

/// Of the environment; empty if it is not set.
std::string Variable(const char* name);

}  // namespace wharf
