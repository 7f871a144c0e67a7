#pragma once

#include "server/call.h"

namespace wharf::server {

/// The texts of openapi.yaml and qubole.yaml.
extern const std::string_view kOpenApi;
extern const std::string_view kQuboleApi;

/// Routes requests as those files say, signs their users in, and turns errors into replies.
class Api {
 public:
  explicit Api(Services& services);

  /// Thread-safe.
  Response Handle(const Request& request) const;

 private:
  struct Route {
    std::string method;
    /// The parts of its path; one in braces is a parameter.
    std::vector<std::string> parts;
    std::vector<std::string> query_names;
    bool is_public;
    Handler handler;
  };

  void AddRoutes(std::string_view open_api, const Handlers& handlers);
  const Route& Match(const Request& request, Json& parameters) const;
  Response Dispatch(const Request& request) const;

  Services& services_;
  std::vector<Route> routes_;
};

/// The secret of the request's session cookie; empty if it has none.
std::string SessionOf(const Request& request);
/// What a session must send as X-CSRF-Token with anything but a GET.
std::string CsrfTokenOf(const std::string& session);

}  // namespace wharf::server
