#include "sqoop/jdbc.h"

#include <algorithm>

#include "base/error.h"
#include "base/file.h"
#include "base/secrets.h"
#include "base/strings.h"
#include "base/units.h"
#include "base/url_parts.h"

namespace wharf::sqoop {
namespace {

using Names = std::initializer_list<std::string_view>;

/// They tune a driver, or say how it reads. Text always travels as UTF-8.
const Names kIdleSettings = {"allowloadlocalinfile",
                             "allowmultiqueries",
                             "allowpublickeyretrieval",
                             "autoreconnect",
                             "cacheprepstmts",
                             "characterencoding",
                             "charactersetresults",
                             "charset",
                             "defaultfetchsize",
                             "defaultrowfetchsize",
                             "donttrackopenresources",
                             "failoverreadonly",
                             "maxreconnects",
                             "preparethreshold",
                             "prepstmtcachesize",
                             "prepstmtcachesqllimit",
                             "rewritebatchedinserts",
                             "rewritebatchedstatements",
                             "sockettimeout",
                             "stringtype",
                             "tcpkeepalive",
                             "tinyint1isbit",
                             "usecompression",
                             "usecursorfetch",
                             "usejdbccomplianttimezoneshift",
                             "uselegacydatetimecode",
                             "useserverprepstmts",
                             "useunicode",
                             "zerodatetimebehavior"};

/// A driver's settings, from which each is taken once it has been dealt with.
class Settings {
 public:
  explicit Settings(Properties given) : given_(std::move(given)) {}

  std::optional<std::string> Take(std::string_view name) {
    const auto found = std::ranges::find_if(
        given_, [&](const auto& setting) { return EqualsIgnoringAsciiCase(setting.first, name); });
    if (found == given_.end()) return std::nullopt;
    return given_.extract(found).mapped();
  }
  std::string TakeLower(std::string_view name) {
    return LowerAscii(Take(name).value_or("<absent>"));
  }

  void Put(std::string_view name, std::string_view value) {
    query_ +=
        fmt::format("{}{}={}", query_.empty() ? '?' : '&', name, PercentEncode(value, "-._/"));
  }
  void Carry(std::string_view name, std::string_view own_name) {
    if (const std::optional<std::string> value = Take(name)) Put(own_name, *value);
  }

  /// Returns the query of the location.
  std::string Finish(Login& login) {
    for (const auto& [name, value] : given_) {
      if (!std::ranges::contains(kIdleSettings, LowerAscii(name)))
        throw Error(Code::kUsage, "the JDBC setting {} cannot be honoured", Quoted(name))
            .Hint("leave it out, or give --connect a location as wharf export takes it");
      login.idle.push_back(name);
    }
    return query_;
  }

 private:
  Properties given_;
  std::string query_;
};

void TranslateMysql(Settings& settings, Login& login) {
  const std::string uses = settings.TakeLower("useSSL");
  const bool must = settings.TakeLower("requireSSL") == "true" || uses == "true";
  const bool verifies = settings.TakeLower("verifyServerCertificate") == "true";
  const std::string implied = uses == "false" ? "DISABLED"
                              : verifies      ? "VERIFY_CA"
                              : must          ? "REQUIRED"
                                              : "";
  if (const std::string mode = settings.Take("sslMode").value_or(implied); !mode.empty())
    settings.Put("ssl-mode", mode);
  settings.Carry("serverSslCert", "ssl-ca");
  settings.Carry("serverRSAPublicKeyFile", "server-public-key-path");
  if (const uint64_t millis = ParseCount(settings.TakeLower("connectTimeout")).value_or(0);
      millis > 0)
    settings.Put("connect-timeout", std::to_string((millis + 999) / 1000));
  login.time_zone =
      settings.Take("connectionTimeZone").value_or(settings.Take("serverTimezone").value_or(""));
  if (login.time_zone.starts_with("GMT+") || login.time_zone.starts_with("GMT-")) {
    // Java writes GMT+8 and GMT+0800 for +08:00.
    if (!login.time_zone.contains(':') && login.time_zone.size() > 6)
      login.time_zone.insert(login.time_zone.size() - 2, ":");
    const std::vector<std::string> parts = Split(login.time_zone.substr(4), ':');
    login.time_zone = fmt::format("{}{:0>2}:{:0>2}", login.time_zone[3], parts.front(),
                                  parts.size() > 1 ? parts[1] : "");
  }
}

void TranslatePostgres(Settings& settings) {
  const std::string ssl = settings.TakeLower("ssl");
  const std::string implied = ssl == "true" || ssl.empty() ? "verify-full" : "";
  if (const std::string mode = settings.Take("sslmode").value_or(implied); !mode.empty())
    settings.Put("sslmode", mode);
  for (const char* name : {"sslrootcert", "sslcert", "sslkey"}) settings.Carry(name, name);
  settings.Carry("ApplicationName", "application_name");
  settings.Carry("loginTimeout", "connect_timeout");
  settings.Carry("connectTimeout", "connect_timeout");
  std::string options = settings.Take("options").value_or("");
  if (const std::optional<std::string> schema = settings.Take("currentSchema"))
    options += " -c search_path=" + ReplaceAll(ReplaceAll(*schema, "\\", "\\\\"), " ", "\\ ");
  if (!options.empty()) settings.Put("options", Trim(options));
}

/// `rest` follows "jdbc:oracle:", as in thin:user/password@//host:1521/service.
std::string OracleLocation(const std::string& rest, Login& login) {
  const size_t colon = rest.find(':');
  const size_t at = rest.rfind('@');
  if (at == std::string::npos || colon > at || rest.substr(at).contains('('))
    throw Error(Code::kUsage, "this form of jdbc:oracle cannot be honoured")
        .Hint("write jdbc:oracle:thin:@//host:port/service, or name an alias of tnsnames.ora");
  const std::string user = rest.substr(colon + 1, at - colon - 1);
  login.user = user.substr(0, user.find('/'));
  if (user.contains('/')) login.password = user.substr(user.find('/') + 1);
  std::string address = rest.substr(rest.substr(at).starts_with("@//") ? at + 3 : at + 1);
  // A database registers a service under the name of its SID.
  if (std::ranges::count(address, ':') == 2) address[address.rfind(':')] = '/';
  return "oracle://" + address;
}

}  // namespace

std::string Login::Location(const std::string& password_text) const {
  if (user.empty() && password_text.empty()) return location;
  if (LowerAscii(location).starts_with("odbc:")) {
    return location + (user.empty() ? "" : ";UID={" + ReplaceAll(user, "}", "}}") + "}") +
           (password_text.empty() ? "" : ";PWD=" + password_text);
  }
  const size_t scheme = location.find("://");
  if (scheme == std::string::npos ||
      location.substr(0, location.find('/', scheme + 3)).contains('@'))
    throw Error(Code::kUsage, "--username and a password do not go with this --connect");
  return std::string(location).insert(
      scheme + 3,
      PercentEncode(user, "-._") + (password_text.empty() ? "" : ":") + password_text + "@");
}

Login ParseJdbc(const std::string& url, Properties given) {
  Login login = {.location = url};
  const bool is_jdbc = url.starts_with("jdbc:");
  const size_t colon = std::min(url.find(':', 5), url.size());
  const std::string kind = is_jdbc ? url.substr(5, colon - 5) : "";
  const size_t query =
      is_jdbc && kind != "oracle" ? std::min(url.find('?'), url.size()) : url.size();
  const std::string rest = colon < query ? url.substr(colon + 1, query - colon - 1) : "";
  for (const auto& [name, value] : SettingsOf(url.substr(query))) given[name] = value.value_or("");

  Settings settings(std::move(given));
  if ((kind == "mysql" || kind == "mariadb") && rest.starts_with("//")) {
    login.location = "mysql:" + rest;
    TranslateMysql(settings, login);
  } else if (kind == "postgresql") {
    login.location = (rest.starts_with("//") ? "postgresql:" : "postgresql://localhost/") + rest;
    TranslatePostgres(settings);
  } else if (kind == "oracle") {
    login.location = OracleLocation(rest, login);
  } else if (kind == "sqlite") {
    login.location = rest;
  } else if (is_jdbc) {
    throw Error(Code::kUsage, "--connect cannot be honoured for this jdbc:{} URL",
                MaskSecrets(kind))
        .Hint("for a database with an ODBC driver, write --connect 'odbc:SETTINGS'");
  }
  login.user = settings.Take("user").value_or(login.user);
  if (std::optional<std::string> password = settings.Take("password"))
    login.password = std::move(password);
  login.location += settings.Finish(login);
  return login;
}

Properties ReadPropertiesFile(const std::string& path) {
  Properties properties;
  for (const std::string& written : Split(ReplaceAll(ReadFile(path), "\r", ""), '\n')) {
    const std::string_view line = Trim(written);
    if (line.empty() || line.starts_with('#') || line.starts_with('!')) continue;
    const size_t end = std::min(line.find_first_of("=: \t"), line.size());
    std::string_view value = Trim(line.substr(end));
    if (value.starts_with('=') || value.starts_with(':')) value = Trim(value.substr(1));
    properties[std::string(line.substr(0, end))] =
        UnescapeJava(ReplaceAll(ReplaceAll(value, "\\=", "="), "\\:", ":"));
  }
  return properties;
}

}  // namespace wharf::sqoop
