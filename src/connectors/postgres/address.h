#pragma once

#include <map>
#include <string>

namespace wharf::postgres {

/// Where and how to connect: libpq's keywords and their values.
struct Address {
  std::map<std::string, std::string> settings;

  /// Reads a postgresql:// URL. What it leaves out comes from libpq's variables and files.
  static Address Parse(const std::string& url, const std::string& password_file);

  /// A URL with the user, host, port and database that were given, and nothing else.
  std::string Name() const;
};

}  // namespace wharf::postgres
