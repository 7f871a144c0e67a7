#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace wharf::hive {

enum class Transport : uint8_t { kSasl, kUnframed, kHttp };

/// Where a server is and how to log in.
struct Address {
  std::string host;
  uint16_t port = 0;
  std::string database = "default";
  std::string user = "anonymous";
  /// A server that checks none still wants one.
  std::string password = "anonymous";
  Transport transport = Transport::kSasl;
  std::string http_path = "cliservice";
  bool uses_tls = false;
  /// Empty for the system's authorities.
  std::string trust_store;
  std::string trust_store_password;
  std::chrono::milliseconds login_timeout = std::chrono::seconds(30);

  /// Takes settings after semicolons, as Hive's JDBC driver does, or as a query.
  static Address Parse(const std::string& url, const std::string& password_file);

  /// "host:port".
  std::string Endpoint() const;
  /// For messages and identities, without the login.
  std::string Name() const { return "hive2://" + Endpoint(); }
};

}  // namespace wharf::hive
