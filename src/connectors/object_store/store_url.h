#pragma once

#include <optional>
#include <string>
#include <vector>

namespace wharf::store {

/// `scheme://[user[:password]@]host/path[?name=value&...]`.
struct StoreUrl {
  /// In lower case.
  std::string scheme;
  /// Decoded.
  std::string user;
  std::optional<std::string> password;
  std::string host;
  /// As written and without its first slash: the names of objects hold percent signs too.
  std::string path;
  /// As written, with its question mark; or empty.
  std::string query;

  explicit StoreUrl(const std::string& url);

  /// The settings of the query, decoded.
  std::vector<std::pair<std::string, std::string>> Settings() const;
  std::optional<std::string> Setting(std::string_view name) const;
  /// All but the password and the path, as Arrow parses it.
  std::string WithoutPath(std::string_view as_scheme) const;
};

/// The value of the first of these environment variables that has one; else empty.
std::string FromEnvironment(std::initializer_list<const char*> names);

}  // namespace wharf::store
