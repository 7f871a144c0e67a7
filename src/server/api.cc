#include "server/api.h"

#include <algorithm>

#include "base/strings.h"
#include "catalog/tokens.h"
#include "catalog/vault.h"
#include "jobs/yaml.h"
#include "server/fault_log.h"
#include "server/web_app.h"

namespace wharf::server {
namespace {

int StatusOf(Code code) {
  switch (code) {
    case Code::kForbidden:
      return 403;
    case Code::kNotFound:
      return 404;
    case Code::kRefused:
    case Code::kLimit:
      return 409;
    case Code::kIo:
    case Code::kInternal:
      return 500;
    case Code::kUnavailable:
    case Code::kCancelled:
      return 503;
    case Code::kTimeout:
      return 504;
    default:
      return 422;
  }
}

bool IsForQubole(const Request& request) { return request.path.starts_with("/api/v1.2/"); }

Json QuboleError(const Error& error, int status) {
  return {{"error_code", status},
          {"error_message", error.what() + (error.hint().empty() ? "" : "; " + error.hint())}};
}

Response ErrorResponse(const Request& request, const Error& error, int status) {
  if (status == 500) LogFault(error);
  Response response = JsonResponse(
      {{"error", IsForQubole(request) ? QuboleError(error, status) : ErrorAsJson(error)}}, status);
  if (status == 401) response.headers.emplace_back("WWW-Authenticate", "Bearer");
  if (status == 429 || status == 503)
    response.headers.emplace_back("Retry-After", status == 429 ? "300" : "5");
  return response;
}

Caller SignIn(Catalog& catalog, const Request& request) {
  constexpr std::string_view kBearer = "bearer ";
  const std::string authorization = request.Header("authorization");
  const std::string secret = LowerAscii(authorization).starts_with(kBearer)
                                 ? authorization.substr(kBearer.size())
                                 : request.Header("x-auth-token");
  const std::string session = SessionOf(request);
  const std::optional<Token> token = secret.empty()
                                         ? FindToken(catalog, TokenKind::kSession, session)
                                         : FindToken(catalog, TokenKind::kApi, Trim(secret));
  if (!token)
    throw HttpError(401, Error(Code::kForbidden, "a valid token or session is needed")
                             .Hint("send Authorization: Bearer TOKEN; wharf token NAME makes one"));
  if (secret.empty() && request.method != "GET" &&
      !IsSameSecret(request.Header("x-csrf-token"), CsrfTokenOf(session)))
    throw Error(Code::kForbidden, "a session must send its X-CSRF-Token");
  return {catalog, token->user};
}

bool Fits(std::span<const std::string> pattern, std::span<const std::string> parts) {
  return std::ranges::equal(pattern, parts, [](const std::string& wanted, const std::string& part) {
    return wanted.starts_with('{') ? !part.empty() : wanted == part;
  });
}

}  // namespace

Api::Api(Services& services) : services_(services) {
  Handlers handlers = AccountHandlers();
  for (Handlers more : {DataHandlers(), ObjectHandlers(), RunHandlers(), SettingsHandlers()})
    handlers.merge(more);
  AddRoutes(kOpenApi, handlers);
  AddRoutes(kQuboleApi, QuboleHandlers());
}

void Api::AddRoutes(std::string_view open_api, const Handlers& handlers) {
  const size_t known = routes_.size();
  const Json description = ParseYaml(std::string(open_api));
  for (const auto& path : description["paths"].items()) {
    for (const auto& method : path.value().items()) {
      const Json& operation = method.value();
      Route& route = routes_.emplace_back(
          method.key(), Split(path.key(), '/'), std::vector<std::string>(),
          operation.contains("security"), handlers.at(operation["operationId"]));
      for (const Json& given : MemberOf(operation, "parameters")) {
        const Json& parameter =
            given.contains("$ref")
                ? description[Json::json_pointer(TextOf(given, "$ref").substr(1))]
                : given;
        if (parameter["in"] == "query") route.query_names.push_back(parameter["name"]);
      }
    }
  }
  if (routes_.size() != known + handlers.size())
    throw Error(Code::kInternal, "an OpenAPI file lacks an operation");
}

const Api::Route& Api::Match(const Request& request, Json& parameters) const {
  std::vector<std::string> parts = Split(request.path, '/');
  // Qubole's manual ends paths with a slash, and its client does not.
  if (IsForQubole(request) && parts.back().empty()) parts.pop_back();
  const std::string method = request.method == "HEAD" ? "get" : LowerAscii(request.method);
  bool has_path = false;
  for (const Route& route : routes_) {
    if (!Fits(route.parts, parts)) continue;
    has_path = true;
    if (route.method != method) continue;
    for (size_t i = 0; i < parts.size(); ++i) {
      if (route.parts[i].starts_with('{'))
        parameters[route.parts[i].substr(1, route.parts[i].size() - 2)] = parts[i];
    }
    return route;
  }
  throw HttpError(has_path ? 405 : 404, Error(Code::kNotFound, "there is no such {}",
                                              has_path ? "method for this path" : "path")
                                            .Hint("/api/v1/openapi.yaml describes the API"));
}

Response Api::Dispatch(const Request& request) const {
  if (std::optional<Response> file = WebAppFile(request)) return std::move(*file);
  Json parameters = Json::object();
  const Route& route = Match(request, parameters);
  const std::shared_ptr<Catalog> catalog = services_.catalogs.Borrow();
  Call call = {request, services_, *catalog, std::move(parameters)};
  if (!route.is_public) call.signed_in = SignIn(*catalog, request);
  for (const auto& [name, value] : request.query) {
    if (!std::ranges::contains(route.query_names, name) || call.parameters.contains(name))
      throw Error(Code::kUsage, "the parameter {} is unknown here, or given twice", Quoted(name))
          .Hint("it takes " + (route.query_names.empty() ? "none" : Join(route.query_names, ", ")));
    call.parameters[name] = value;
  }
  return route.handler(call);
}

Response Api::Handle(const Request& request) const {
  Response response;
  try {
    response = Dispatch(request);
  } catch (const HttpError& error) {
    response = ErrorResponse(request, error, error.status());
  } catch (...) {
    const Error error = CurrentError();
    response = ErrorResponse(request, error, StatusOf(error.code()));
  }
  ++services_.replies.at(response.status / 100 - 1);
  return response;
}

std::string SessionOf(const Request& request) {
  constexpr std::string_view kStart = "wharf_session=";
  for (const std::string& cookie : Split(request.Header("cookie"), ';')) {
    if (Trim(cookie).starts_with(kStart)) return std::string(Trim(cookie).substr(kStart.size()));
  }
  return "";
}

std::string CsrfTokenOf(const std::string& session) { return HashOfSecret("csrf " + session); }

}  // namespace wharf::server
