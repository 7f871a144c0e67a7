#include "connectors/mysql/address.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>

#include "base/error.h"
#include "base/file.h"
#include "base/secrets.h"
#include "base/strings.h"
#include "base/units.h"
#include "base/url_parts.h"
#include "connectors/mysql/option_file.h"

namespace wharf::mysql {
namespace {

using Settings = std::map<std::string, std::string>;

constexpr auto kSettingNames = std::to_array<std::string_view>(
    {"user", "password", "socket", "connect-timeout", "ssl-mode", "ssl-ca", "ssl-capath",
     "ssl-cert", "ssl-key", "ssl-cipher", "ssl-crl", "tls-version", "server-public-key-path",
     "enable-cleartext-plugin"});

/// Where the password is in a malformed URL cannot be known, so no part of it is quoted.
Error Malformed(std::string_view fault) {
  return Error(Code::kUsage, "the MySQL address has {}", fault)
      .Hint(
          "the form is mysql://user@host:port/database?ssl-mode=REQUIRED, with other characters "
          "percent-encoded");
}

Settings ParseUrl(const std::string& url) {
  const SeparatedUrl separated = SeparatePassword(url);
  const size_t query = std::min(separated.url.find('?'), separated.url.size());
  const UrlParts parts = UrlParts::Of(separated.url.substr(0, query));
  Settings settings;
  const auto set = [&](const std::string& name, std::string_view value) {
    if (!value.empty()) settings[name] = PercentDecode(value);
  };
  for (const auto& [name, value] : SettingsOf(separated.url.substr(query))) {
    if (!std::ranges::contains(kSettingNames, OptionName(name)))
      throw Malformed("a setting that is not known");
    settings[OptionName(name)] = value.value_or("");
  }
  set("database", parts.path);
  set("user", parts.User());
  set("port", PortOf(parts.endpoint));
  set("host", WithoutBrackets(HostOf(parts.endpoint)));
  if (separated.password) settings["password"] = *separated.password;
  return settings;
}

Settings ReadOwnOptionFile() {
  const char* home = std::getenv("HOME");  // NOLINT(concurrency-mt-unsafe): never set.
  if (home == nullptr) return {};
  const std::string path = std::string(home) + "/.my.cnf";
  std::error_code absent;
  return std::filesystem::exists(path, absent) ? ParseOptionFile(ReadFile(path)) : Settings();
}

unsigned NumberOf(const Address& address, const std::string& name, unsigned usual) {
  const char* text = address.Find(name);
  if (text == nullptr) return usual;
  const std::optional<uint64_t> number = ParseCount(text);
  if (!number || *number > UINT16_MAX) throw Malformed(fmt::format("a {} that is not valid", name));
  return *number;
}

TlsMode TlsModeOf(const Address& address) {
  const bool has_authority =
      address.settings.contains("ssl-ca") || address.settings.contains("ssl-capath");
  const char* given = address.Find("ssl-mode");
  if (given == nullptr) return has_authority ? TlsMode::kVerifyCa : TlsMode::kPreferred;
  const std::string mode = OptionName(given);
  if (mode == "disabled") return TlsMode::kDisabled;
  if (mode == "preferred") return TlsMode::kPreferred;
  if (mode == "required") return TlsMode::kRequired;
  if (mode != "verify-ca" && mode != "verify-identity")
    throw Malformed(
        "an ssl-mode other than DISABLED, PREFERRED, REQUIRED, VERIFY_CA and VERIFY_IDENTITY");
  if (!has_authority) throw Malformed("an ssl-mode that verifies, but no ssl-ca or ssl-capath");
  return mode == "verify-ca" ? TlsMode::kVerifyCa : TlsMode::kVerifyIdentity;
}

}  // namespace

Address Address::Parse(const std::string& url, const std::string& password_file) {
  Address address = {ParseUrl(url)};
  Settings& settings = address.settings;
  Settings usual = ReadOwnOptionFile();
  // The file's socket is not the server that such a URL names.
  if (settings.contains("port") || (settings.contains("host") && settings["host"] != "localhost"))
    usual.erase("socket");
  settings.merge(usual);
  if (!password_file.empty()) settings["password"] = ReadSecretFile(password_file);
  address.port = NumberOf(address, "port", 0);
  address.connect_seconds = NumberOf(address, "connect-timeout", address.connect_seconds);
  address.tls = TlsModeOf(address);
  return address;
}

const char* Address::Find(const std::string& name) const {
  const auto found = settings.find(name);
  return found == settings.end() ? nullptr : found->second.c_str();
}

std::string Address::Url() const {
  Settings all = settings;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): never set.
  if (const char* password = std::getenv("MYSQL_PWD")) all.emplace("password", password);
  const std::string host = all["host"];
  std::string url =
      fmt::format("mysql://{}{}/{}?", host.contains(':') ? "[" + host + "]" : host,
                  port == 0 ? "" : fmt::format(":{}", port), PercentEncode(all["database"]));
  for (const auto& [name, value] : all) {
    if (std::ranges::contains(kSettingNames, name))
      url += fmt::format("{}={}&", name, PercentEncode(value));
  }
  return url;
}

std::string Address::Name() const {
  const auto part = [&](std::string_view before, const std::string& name, std::string_view after) {
    return settings.contains(name) ? fmt::format("{}{}{}", before, settings.at(name), after) : "";
  };
  return "mysql://" + part("", "user", "@") + part("", "host", "") + part(":", "port", "") +
         part("/", "database", "");
}

}  // namespace wharf::mysql
