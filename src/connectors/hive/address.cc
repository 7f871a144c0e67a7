#include "connectors/hive/address.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/error.h"
#include "base/secrets.h"
#include "base/strings.h"
#include "base/units.h"
#include "base/url_parts.h"

namespace wharf::hive {
namespace {

using Settings = std::map<std::string, std::string>;

constexpr size_t kNone = std::string_view::npos;
constexpr uint16_t kUsualPort = 10000;
constexpr uint16_t kUsualHttpPort = 10001;
constexpr auto kSettingNames = std::to_array<std::string_view>(
    {"user", "password", "auth", "transportmode", "httppath", "ssl", "ssltruststore",
     "truststorepassword", "logintimeout", "principal"});

/// Where the password is in a malformed URL cannot be known, so no part of it is quoted.
Error Malformed(std::string_view fault) {
  return Error(Code::kUsage, "the Hive address has {}", fault)
      .Hint(
          "the form is hive2://user@host:port/database;ssl=true, with other characters "
          "percent-encoded; the settings are auth, transportMode, httpPath, ssl, sslTrustStore, "
          "trustStorePassword, loginTimeout, user and password");
}

/// Where the first known setting starts. A password before it may hold a semicolon, and one after
/// it an at sign.
size_t FindSettings(std::string_view url) {
  for (size_t mark = 0; (mark = url.find_first_of(";?", mark + 1)) != kNone;) {
    const std::string_view rest = url.substr(mark + 1);
    if (std::ranges::contains(kSettingNames, LowerAscii(rest.substr(0, rest.find('=')))))
      return mark;
  }
  return url.size();
}

Settings ParseSettings(std::string_view text) {
  Settings settings;
  for (const auto& [name, value] : SettingsOf(text, text.starts_with('?') ? '&' : ';')) {
    if (!value || !std::ranges::contains(kSettingNames, LowerAscii(name)))
      throw Malformed("a setting that is not known");
    settings[LowerAscii(name)] = *value;
  }
  return settings;
}

/// Reads a URL that has no password and no settings.
void ParsePlace(std::string_view url, Address& address) {
  if (url.find_first_of(";?#") != kNone) throw Malformed("a setting that is not known");
  const UrlParts parts = UrlParts::Of(url);
  if (!parts.path.empty()) address.database = LowerAscii(PercentDecode(parts.path));
  if (!parts.User().empty()) address.user = PercentDecode(parts.User());
  if (HostOf(parts.endpoint) != parts.endpoint) {
    const uint64_t port = ParseCount(PortOf(parts.endpoint)).value_or(0);
    if (port == 0 || port > UINT16_MAX) throw Malformed("a port that is not valid");
    address.port = port;
  }
  address.host = WithoutBrackets(HostOf(parts.endpoint));
  if (address.host.empty() || address.host.contains(',')) throw Malformed("no host, or several");
}

/// Whether a setting has the `other` of its two values.
bool Chooses(const Settings& settings, const std::string& name, std::string_view usual,
             std::string_view other) {
  const auto found = settings.find(LowerAscii(name));
  if (found == settings.end() || EqualsIgnoringAsciiCase(found->second, usual)) return false;
  if (EqualsIgnoringAsciiCase(found->second, other)) return true;
  throw Malformed(fmt::format("a value of {} other than {} and {}", name, usual, other));
}

void Apply(Settings settings, Address& address) {
  const std::string auth = LowerAscii(settings.contains("auth") ? settings["auth"] : "");
  if (settings.contains("principal") || auth.starts_with("kerberos"))
    throw Error(Code::kUsage, "Kerberos is not supported").Hint("log in with a password");
  // These differ only in who checks the password.
  if (auth == "ldap" || auth == "custom" || auth == "pam") settings.erase("auth");
  if (Chooses(settings, "auth", "none", "noSasl")) address.transport = Transport::kUnframed;
  if (Chooses(settings, "transportMode", "binary", "http")) address.transport = Transport::kHttp;
  address.uses_tls = Chooses(settings, "ssl", "false", "true");
  for (const auto& [name, value] : {std::pair{"user", &address.user},
                                    {"password", &address.password},
                                    {"httppath", &address.http_path},
                                    {"ssltruststore", &address.trust_store},
                                    {"truststorepassword", &address.trust_store_password}}) {
    if (!settings[name].empty()) *value = settings[name];
  }
  if (!address.trust_store.empty() && !address.uses_tls)
    throw Malformed("an sslTrustStore, but not ssl=true");
  if (settings.contains("logintimeout")) {
    const auto timeout = ParseDuration(settings["logintimeout"]);
    if (!timeout) throw Malformed("a loginTimeout that is not a duration");
    address.login_timeout = *timeout;
  }
}

}  // namespace

Address Address::Parse(const std::string& url, const std::string& password_file) {
  const size_t settings = FindSettings(url);
  const SeparatedUrl place = SeparatePassword(url.substr(0, settings));
  Address address;
  std::string_view rest = place.url;
  if (rest.ends_with(';')) rest.remove_suffix(1);
  ParsePlace(rest, address);
  if (place.password && !place.password->empty()) address.password = *place.password;
  Apply(ParseSettings(std::string_view(url).substr(settings)), address);
  if (!password_file.empty()) address.password = ReadSecretFile(password_file);
  if (address.port == 0)
    address.port = address.transport == Transport::kHttp ? kUsualHttpPort : kUsualPort;
  return address;
}

std::string Address::Endpoint() const {
  return fmt::format("{}:{}", host.contains(':') ? '[' + host + ']' : host, port);
}

}  // namespace wharf::hive
