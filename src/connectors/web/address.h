#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace wharf::web {

/// The URL of a service: `scheme://user:password@host/path?name=value`.
struct Address {
  /// With its port, as it was written.
  std::string host;
  /// Plain HTTP only where the scheme ends in "+http".
  bool is_plain = false;
  // Decoded.
  std::string user;
  std::string password;
  std::vector<std::string> path;
  std::map<std::string, std::string> settings;

  /// Takes the settings `known`, and those of `HttpClient`. Its errors quote no part of the URL,
  /// and show the right `form`.
  static Address Parse(const std::string& url, const std::string& password_file,
                       std::span<const std::string_view> known, std::string_view form);

  std::string Setting(const std::string& name, const std::string& usual = "") const;
  /// The start of its HTTP URLs, with `usual_port` if the host has none.
  std::string Origin(std::string_view usual_port = "") const;
  std::string HostWithoutPort() const;
};

}  // namespace wharf::web
