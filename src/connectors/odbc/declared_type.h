#pragma once

#include <optional>
#include <string>

namespace wharf::odbc {

/// A column's type as a driver's catalog gives it.
struct DeclaredType {
  /// The server's name for it.
  std::string name;
  /// ODBC's, such as SQL_VARCHAR.
  int code = 0;
  /// Its characters, bytes or digits; 0 if unknown.
  int size = 0;
  /// Those after the point.
  std::optional<int> digits;
};

}  // namespace wharf::odbc
