#pragma once

#include <functional>

#include "base/error.h"
#include "connectors/web/address.h"
#include "connectors/web/exchange.h"
#include "engine/request.h"

namespace wharf::web {

/// A request with an effect may have had it.
class ReplyLost : public Error {
 public:
  explicit ReplyLost(std::string_view why) : Error(Code::kOutcomeUnknown, "{}", why) {}
};

/// How a service knows its caller.
struct Credentials {
  /// Signs in, and returns the header for the requests that follow.
  std::function<std::string()> sign_in;
  std::function<bool(const Response&)> have_expired;
};

/// Sends requests to a service, and repeats them where that is safe. For one thread.
class HttpClient {
 public:
  /// `name` is the service's, for messages. The address gives the settings `ca` and `timeout`.
  HttpClient(std::string name, const Address& address, const ExportRequest& request);

  void Use(Credentials credentials) { credentials_ = std::move(credentials); }
  bool IsSignedIn() const { return !authorization_.empty(); }

  /// Returns any reply that is not a passing fault. Throws `ReplyLost` unless it is known what
  /// became of the request, and else `Code::kUnavailable` for a fault that did not pass.
  Response Send(Request request);
  /// The same without credentials.
  Response SendAnonymously(const Request& request) { return Persist(request); }
  /// A single try, even after a stop request, for what may fail.
  Response SendInParting(Request request);

 private:
  Response Persist(Request request);
  /// Before try number `tries` + 1. False if there is to be none.
  bool AwaitRetry(const Request& request, uint64_t tries) const;
  void FollowRedirect(const std::string& to, Request& request) const;

  std::string name_;
  const ExportRequest& request_;
  Exchanger exchanger_;
  Credentials credentials_;
  std::string authorization_;
};

/// Part of a reply, for a message.
std::string Excerpt(std::string_view text);

}  // namespace wharf::web
