#pragma once

#include "catalog/rights.h"
#include "server/http.h"
#include "server/services.h"

namespace wharf::server {

/// A refusal whose status does not follow from its code.
class HttpError : public Error {
 public:
  HttpError(int status, const Error& error) : Error(error), status_(status) {}
  int status() const { return status_; }

 private:
  int status_;
};

/// One request to an operation of openapi.yaml.
struct Call {
  const Request& request;
  Services& services;
  Catalog& catalog;
  /// Of its path and query.
  Json parameters;
  /// Absent for an operation that needs no sign-in.
  std::optional<Caller> signed_in;

  const Caller& caller() const;
  int64_t id() const { return CountOf(parameters, "id", 0); }
  std::string Parameter(const std::string& name) const { return TextOf(parameters, name); }
  /// The parameter `limit` of a list.
  int64_t PageSize() const;

  /// Gives the body to `take`. Throws if it is cut off, or has more than `most` bytes.
  void ReadBody(uint64_t most, const std::function<void(std::string_view)>& take) const;
  std::string Text(uint64_t most) const;
  /// An empty object for no body.
  Json AnyBody() const;
  /// An object with none but these members; an empty one for no body.
  Json Body(std::initializer_list<std::string_view> fields) const;
};

using Handler = Response (*)(Call&);
/// By `operationId`.
using Handlers = std::map<std::string, Handler>;

Response JsonResponse(const Json& json, int status = 200);
inline Response Items(Json items) { return JsonResponse({{"items", std::move(items)}}); }
inline Response NoContent() { return {.status = 204}; }
/// The reply of an operation that tries something out. A failure is its answer, not an error.
Response Verdict(const std::function<void()>& attempt);

/// The run, once it has ended or the parameter `wait` has run out.
Json AwaitRun(Call& call, int64_t run);

Handlers AccountHandlers();
Handlers DataHandlers();
Handlers ObjectHandlers();
Handlers QuboleHandlers();
Handlers RunHandlers();
Handlers SettingsHandlers();

}  // namespace wharf::server
