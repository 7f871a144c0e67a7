#pragma once

#include <string>
#include <string_view>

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
};

/// An IPv6 address keeps its brackets.
std::string HostOf(const std::string& endpoint);
/// Empty if there is none.
std::string PortOf(const std::string& endpoint);

}  // namespace wharf
