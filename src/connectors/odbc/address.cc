#include "connectors/odbc/address.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/secrets.h"
#include "base/strings.h"
#include "base/url_parts.h"

namespace wharf::odbc {
namespace {

constexpr std::string_view kPrefix = "odbc:";
constexpr std::string_view kOraclePrefix = "oracle://";
constexpr std::array<std::string_view, 8> kShownNames = {"dsn",  "server",   "servername", "host",
                                                         "port", "database", "dbq",        "uid"};

bool HasPrefix(std::string_view text, std::string_view prefix) {
  return EqualsIgnoringAsciiCase(text.substr(0, prefix.size()), prefix);
}

/// Where the password is in a malformed string cannot be known, so no part of it is quoted.
Error Malformed() {
  return Error(Code::kUsage, "the ODBC connection string is malformed")
      .Hint(
          "the form is odbc:NAME=VALUE;NAME=VALUE, with braces around a value that holds a "
          "semicolon");
}

/// The length of the placeholder that `text` starts with, or 0.
size_t PlaceholderLength(std::string_view text) {
  if (!text.starts_with("${env:") && !text.starts_with("${file:")) return 0;
  if (!text.contains('}')) throw Malformed();
  return text.find('}') + 1;
}

std::string_view TakeFront(std::string_view& text, size_t length) {
  const std::string_view front = text.substr(0, length);
  text.remove_prefix(front.size());
  return front;
}

/// Takes a value off the front of `text`, up to its closing brace or else its semicolon.
std::string TakeValue(std::string_view& text, bool is_braced, bool expands) {
  std::string value;
  while (!text.empty()) {
    if (const size_t length = expands ? PlaceholderLength(text) : 0; length > 0) {
      value += ExpandPlaceholders(TakeFront(text, length));
    } else if (is_braced && text.starts_with("}}")) {
      value += TakeFront(text, 2).front();
    } else if (text.front() == (is_braced ? '}' : ';')) {
      break;
    } else {
      value += TakeFront(text, 1);
    }
  }
  if (!is_braced) return value;
  if (TakeFront(text, 1).empty()) throw Malformed();
  if (!Trim(TakeFront(text, text.find(';'))).empty()) throw Malformed();
  return value;
}

}  // namespace

bool IsOdbcLocation(std::string_view location) {
  return HasPrefix(location, kPrefix) || HasPrefix(location, kOraclePrefix);
}

bool Address::Setting::IsSecret() const {
  return IsSecretOdbcSetting(name, value) || MaskSecrets(value) != value;
}

std::string Address::Setting::Written() const {
  // Some drivers decode + and % in a password that has no braces, and some keep any other's braces.
  const bool is_plain =
      IsSecret() ? std::ranges::all_of(value, [](char c) { return IsLetter(c) || IsDigit(c); })
                 : value.find_first_of(";{}") == std::string::npos;
  return is_plain && !is_braced ? value : "{" + ReplaceAll(value, "}", "}}") + "}";
}

Address Address::Parse(const std::string& location, const std::string& password_file) {
  Address address;
  if (HasPrefix(location, kPrefix)) {
    address.ReadSettings(std::string_view(location).substr(kPrefix.size()), true);
  } else if (const std::string expanded = ExpandPlaceholders(location);
             HasPrefix(expanded, kPrefix)) {
    address.ReadSettings(std::string_view(expanded).substr(kPrefix.size()), false);
  } else {
    address.ReadOracleUrl(expanded);
  }
  if (address.settings_.empty() || address.settings_.front().name.starts_with("//"))
    throw Malformed();
  if (!password_file.empty()) {
    std::erase_if(address.settings_, [](const Setting& setting) {
      return EqualsIgnoringAsciiCase(setting.name, "Password");
    });
    address.Set("PWD", ReadSecretFile(password_file));
  }
  return address;
}

void Address::ReadSettings(std::string_view text, bool expands) {
  while (!text.empty()) {
    if (text.front() == ';' || IsBlank(text.front())) {
      text.remove_prefix(1);
    } else if (const size_t length = expands ? PlaceholderLength(text) : 0; length > 0) {
      ReadSettings(ExpandPlaceholders(TakeFront(text, length)), false);
    } else {
      const std::string name(Trim(TakeFront(text, text.find_first_of("=;"))));
      if (name.empty() || TakeFront(text, 1) != "=") throw Malformed();
      const bool is_braced = text.starts_with('{');
      if (is_braced) text.remove_prefix(1);
      Set(name, TakeValue(text, is_braced, expands), is_braced);
    }
  }
}

void Address::ReadOracleUrl(const std::string& url) {
  const SeparatedUrl separated = SeparatePassword(url);
  std::string_view rest = std::string_view(separated.url).substr(kOraclePrefix.size());
  std::string_view server = TakeFront(rest, rest.find('?'));
  url_ = std::string(kOraclePrefix).append(server);
  const std::string user =
      server.contains('@') ? PercentDecode(TakeFront(server, server.rfind('@'))) : "";
  if (server.starts_with('@')) server.remove_prefix(1);
  if (server.empty() || server.front() == '/' || user.contains('/')) {
    throw Error(Code::kUsage, "the Oracle URL is malformed")
        .Hint("the form is oracle://user@host:port/service");
  }
  // A name alone is an alias in tnsnames.ora.
  Set("DBQ",
      (server.find_first_of(":/") == std::string_view::npos ? "" : "//") + PercentDecode(server));
  if (!user.empty()) Set("UID", user);
  if (separated.password) Set("PWD", *separated.password);
  needs_oracle_driver_ = true;
  for (const auto& [name, value] : SettingsOf(rest)) {
    if (!value || name.contains(';')) throw Malformed();
    Set(EqualsIgnoringAsciiCase(name, "password") ? "PWD" : name, *value);
  }
}

void Address::Set(const std::string& name, std::string value, bool is_braced) {
  if (value.contains('\0')) throw Malformed();
  if (EqualsIgnoringAsciiCase(name, "WharfDialect")) {
    dialect_ = LowerAscii(value);
    return;
  }
  const bool names_driver =
      EqualsIgnoringAsciiCase(name, "Driver") || EqualsIgnoringAsciiCase(name, "DSN");
  if (names_driver) needs_oracle_driver_ = false;
  std::erase_if(settings_, [&](const Setting& setting) {
    return EqualsIgnoringAsciiCase(setting.name, name);
  });
  settings_.push_back({name, std::move(value), is_braced});
}

std::string Address::ConnectionString() const {
  std::string text;
  for (const Setting& setting : settings_) text += setting.name + "=" + setting.Written() + ";";
  return text;
}

std::string Address::Name() const {
  if (!url_.empty()) return url_;
  std::vector<std::string> shown;
  for (const Setting& setting : settings_) {
    if (std::ranges::contains(kShownNames, LowerAscii(setting.name)) && !setting.IsSecret()) {
      shown.push_back(setting.name + "=" + setting.value);
    }
  }
  return std::string(kPrefix) + Join(shown, ";");
}

std::string Address::Place() const {
  Address place = *this;
  std::erase_if(place.settings_,
                [](const Setting& setting) { return LowerAscii(setting.name) == "uid"; });
  place.url_ = url_.substr(url_.rfind('@') + 1);
  return place.Name();
}

std::string Address::Mask(std::string message) const {
  std::vector<std::string> secrets;
  for (const Setting& setting : settings_) {
    if (!setting.IsSecret() || setting.value.empty()) continue;
    secrets.insert(secrets.end(), {setting.Written(), setting.value, PercentEncode(setting.value)});
  }
  // The longest first, since one may hold another.
  std::ranges::sort(secrets, std::greater(), &std::string::size);
  for (const std::string& secret : secrets) message = ReplaceAll(message, secret, "***");
  return MaskSecrets(message);
}

}  // namespace wharf::odbc
