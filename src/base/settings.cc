#include "base/settings.h"

#include <toml++/toml.h>

#include <map>
#include <mutex>
#include <sstream>

#include "base/error.h"
#include "base/file.h"
#include "base/staged_file.h"
#include "base/strings.h"
#include "base/units.h"

namespace wharf {

namespace {

constexpr const char* kOwnSettings = "wharf.toml";

std::map<std::string, std::string> overrides;

toml::table Load(const char* file) {
  const std::string path = HomeFolder() / file;
  if (std::error_code absent; !std::filesystem::exists(path, absent)) return {};
  try {
    return toml::parse(ReadFile(path));
  } catch (const toml::parse_error& error) {
    throw Error(Code::kUsage, "{}", error.description()).At({path, error.source().begin.line});
  }
}

std::optional<std::string> ValueIn(const char* file, const std::string& name) {
  const toml::table settings = Load(file);
  const auto value = settings.contains(name) ? settings[name] : settings.at_path(name);
  if (!value) return std::nullopt;
  return value.is_integer() ? std::to_string(value.value_or(int64_t{0}))
                            : value.value_or(std::string());
}

}  // namespace

std::string Variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): none is being set.
  return value == nullptr ? "" : value;
}

std::filesystem::path HomeFolder() {
  if (std::string home = Variable("WHARF_HOME"); !home.empty()) return home;
  const std::string data = Variable("XDG_DATA_HOME");
  return (data.empty() ? Variable("HOME") + "/.local/share" : data) + "/wharf";
}

void OverrideSetting(const std::string& name, std::string value) {
  overrides[name] = std::move(value);
}

uint64_t CountSetting(const std::string& name, uint64_t usual, uint64_t least) {
  const std::optional<std::string> text = Setting(name);
  const std::optional<uint64_t> count = text.and_then(ParseCount);
  if (text && (!count || *count < least))
    throw Error(Code::kUsage, "the setting {} must be a count from {}", name, least);
  return count.value_or(usual);
}

std::optional<std::string> Setting(const std::string& name) {
  if (const auto found = overrides.find(name); found != overrides.end()) return found->second;
  return ValueIn(kOwnSettings, name).or_else([&] { return ValueIn(kSavedSettings, name); });
}

bool IsSettingFixed(const std::string& name) { return ValueIn(kOwnSettings, name).has_value(); }

std::set<std::string> SettingsIn(const std::string& table) {
  std::set<std::string> keys;
  for (const char* file : {kOwnSettings, kSavedSettings}) {
    const toml::table settings = Load(file);
    if (const toml::table* const found = settings[table].as_table()) {
      for (const auto& [key, value] : *found) keys.emplace(key.str());
    }
    for (const auto& [key, value] : settings) {
      if (key.str().starts_with(table + ".")) keys.insert(Split(key.str(), '.').at(1));
    }
  }
  return keys;
}

void SaveSettings(const std::map<std::string, std::string>& values) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  toml::table settings = Load(kSavedSettings);
  for (const auto& [name, value] : values) {
    settings.erase(name);
    if (!value.empty()) settings.insert(name, value);
  }
  std::ostringstream text;
  text << "# Written by the server. What wharf.toml has goes first.\n" << settings << "\n";
  StagedFile file(HomeFolder() / kSavedSettings);
  file.Write(text.view());
  file.Publish(true);
}

}  // namespace wharf
