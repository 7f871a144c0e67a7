#pragma once

#include "sqoop/arguments.h"

namespace wharf::sqoop {

/// Hadoop's settings, as far as they say where files are: those of core-site.xml in
/// HADOOP_CONF_DIR, under those of -conf, -fs and -D.
class Hadoop {
 public:
  /// Throws `Code::kUsage` for a -D that cannot be honoured.
  explicit Hadoop(const Arguments& arguments);

  /// A location of Wharf's for a path or URL.
  std::string Locate(const std::string& path) const;
  /// The variables that give S3's client the settings for `location`.
  Properties EnvironmentFor(const std::string& location) const;
  /// The names after -D that have no effect.
  const std::vector<std::string>& idle() const { return idle_; }

 private:
  /// Empty if it is not set.
  std::string Get(const std::string& name) const;
  /// `name` is what follows "fs.s3a.".
  std::string OfBucket(const std::string& location, const std::string& name) const;

  Properties properties_;
  std::vector<std::string> idle_;
};

}  // namespace wharf::sqoop
