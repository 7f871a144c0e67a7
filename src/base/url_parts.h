#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wharf {

/// A URL cut at its separators, with nothing decoded or checked. A password as a user typed it must
/// first be taken out by `SeparatePassword`.
struct UrlParts {
  /// In lower case.
  std::string scheme;
  /// With its final @.
  std::string login;
  /// The host and any port.
  std::string endpoint;
  /// Without its first slash.
  std::string path;
  /// With its ?.
  std::string query;

  /// `url` must hold "://".
  static UrlParts Of(std::string_view url);

  std::string_view User() const { return std::string_view(login).substr(0, login.rfind('@')); }
};

struct UrlSetting {
  std::string name;
  /// Decoded. Absent without an equals sign.
  std::optional<std::string> value;
};

/// The settings of a query that starts with its ?, or is empty.
std::vector<UrlSetting> SettingsOf(std::string_view query, char separator = '&');

/// An IPv6 address keeps its brackets.
std::string HostOf(const std::string& endpoint);
std::string WithoutBrackets(const std::string& host);
/// Empty if there is none.
std::string PortOf(const std::string& endpoint);

}  // namespace wharf
