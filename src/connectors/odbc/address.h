#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wharf::odbc {

/// Whether a location is `odbc:SETTINGS` or an `oracle://` URL.
bool IsOdbcLocation(std::string_view location);

/// The settings of a connection string.
class Address {
 public:
  /// `location` still has its placeholders. Each stands for a whole value or part of one, whatever
  /// characters it holds; only in the place of a name does it stand for settings.
  static Address Parse(const std::string& location, const std::string& password_file);

  /// An `oracle://` URL that does not say which driver to use.
  bool needs_oracle_driver() const { return needs_oracle_driver_; }
  /// The value of `WharfDialect` in lower case, which the driver does not get. May be empty.
  const std::string& dialect() const { return dialect_; }
  void Set(const std::string& name, std::string value, bool is_braced = false);

  /// For the driver manager. It holds the secrets.
  std::string ConnectionString() const;
  /// For messages: only the settings that say where the server is.
  std::string Name() const;
  /// The same without the user.
  std::string Place() const;
  /// A driver's message, which may repeat any setting, without the secret ones.
  std::string Mask(std::string message) const;

 private:
  struct Setting {
    std::string name;
    std::string value;
    bool is_braced = false;

    bool IsSecret() const;
    std::string Written() const;
  };

  void ReadSettings(std::string_view text, bool expands);
  void ReadOracleUrl(const std::string& url);

  std::vector<Setting> settings_;
  std::string dialect_;
  std::string url_;
  bool needs_oracle_driver_ = false;
};

}  // namespace wharf::odbc
