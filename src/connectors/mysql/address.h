#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace wharf::mysql {

enum class TlsMode : uint8_t { kDisabled, kPreferred, kRequired, kVerifyCa, kVerifyIdentity };

/// Where a server is and how to log in: a URL's settings, over those of ~/.my.cnf.
struct Address {
  /// By the names of the mysql client's options. Holds the password.
  std::map<std::string, std::string> settings;
  /// 0 for the default.
  unsigned port = 0;
  unsigned connect_seconds = 30;
  TlsMode tls = TlsMode::kPreferred;

  static Address Parse(const std::string& url, const std::string& password_file);

  /// Null if it is not set.
  const char* Find(const std::string& name) const;
  /// For messages, without secrets.
  std::string Name() const;
  /// With every setting, the password too.
  std::string Url() const;
};

}  // namespace wharf::mysql
