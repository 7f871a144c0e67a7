#include "base/settings.h"

#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

#include <map>

#include "base/error.h"
#include "base/file.h"
#include "base/units.h"

namespace wharf {

namespace {

std::map<std::string, std::string> overrides;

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
  const std::string path = HomeFolder() / "wharf.toml";
  if (std::error_code absent; !std::filesystem::exists(path, absent)) return std::nullopt;
  try {
    const toml::table settings = toml::parse(ReadFile(path));
    const auto value = settings.contains(name) ? settings[name] : settings.at_path(name);
    if (!value) return std::nullopt;
    return value.is_integer() ? std::to_string(value.value_or(int64_t{0}))
                              : value.value_or(std::string());
  } catch (const toml::parse_error& error) {
    throw Error(Code::kUsage, "{}", error.description()).At({path, error.source().begin.line});
  }
}

}  // namespace wharf
