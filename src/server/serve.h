#pragma once

#include <functional>
#include <string>
#include <vector>

namespace wharf::server {

struct ServeOptions {
  std::string host;
  int port = 0;
  std::vector<std::string> allowed_folders;
  /// PEM files; both empty for plain HTTP.
  std::string certificate;
  std::string key;
};

/// Serves the API and keeps the schedules until a stop request. Runs that are under way then roll
/// back, and start again with the next server. Only one can serve a WHARF_HOME.
void Serve(const ServeOptions& options);

}  // namespace wharf::server
