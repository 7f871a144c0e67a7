#pragma once

#include <memory>

#include "connectors/odbc/connection.h"

namespace wharf::odbc {

enum class Dialect : uint8_t { kStandard, kPostgres, kOracle };

struct Session {
  std::unique_ptr<Connection> connection;
  Dialect dialect;
};

/// Connects, finds out what kind of server it is, and makes the settings that such a one needs.
Session OpenSession(const std::string& location, const std::string& password_file);

}  // namespace wharf::odbc
