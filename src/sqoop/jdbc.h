#pragma once

#include "sqoop/arguments.h"

namespace wharf::sqoop {

/// A database, as --connect and the flags beside it describe it.
struct Login {
  /// A location of Wharf's, without user and password unless it was given as one.
  std::string location;
  std::string user;
  std::optional<std::string> password;
  /// That of the session; empty if none is named.
  std::string time_zone;
  /// The driver's settings that have no effect.
  std::vector<std::string> idle;

  /// With the user, and with `password_text` unless that is empty.
  std::string Location(const std::string& password_text) const;
};

/// `url` is one of JDBC's, or any location of Wharf's. The `given` settings count unless it has its
/// own. Throws `Code::kUsage` for a database or a setting that cannot be honoured.
Login ParseJdbc(const std::string& url, Properties given);

/// The settings of a Java properties file, one on each line.
Properties ReadPropertiesFile(const std::string& path);

}  // namespace wharf::sqoop
