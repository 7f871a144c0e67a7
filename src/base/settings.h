#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>

namespace wharf {

/// WHARF_HOME, else "wharf" in the user's data folder. It need not exist.
std::filesystem::path HomeFolder();

/// Beside wharf.toml: what admins have set through the server.
constexpr const char* kSavedSettings = "saved.toml";

/// A value of wharf.toml in that folder, else of `kSavedSettings`, as text. `name` is dotted, as in
/// "decimal.precision".
std::optional<std::string> Setting(const std::string& name);
/// Whether wharf.toml has it, so that saving it would have no effect.
bool IsSettingFixed(const std::string& name);
/// The keys in that table of either file.
std::set<std::string> SettingsIn(const std::string& table);
/// Changes `kSavedSettings`, all at once. An empty value removes a setting.
void SaveSettings(const std::map<std::string, std::string>& values);

/// Makes `Setting` give this value in this process. No other thread may be reading settings.
void OverrideSetting(const std::string& name, std::string value);

/// A setting that is a whole number, `usual` if it is not set. Throws for one below `least`.
uint64_t CountSetting(const std::string& name, uint64_t usual, uint64_t least);

/// Of the environment; empty if it is not set.
std::string Variable(const char* name);

}  // namespace wharf
