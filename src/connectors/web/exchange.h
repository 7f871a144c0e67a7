#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace wharf::web {

struct Request {
  /// What it does to the target, which decides when it may be repeated.
  enum class Effect : uint8_t {
    kNone,
    kRepeatable,  ///< Twice is as good as once.
    kOnce,
  };

  std::string method;
  std::string url;
  Effect effect = Effect::kNone;
  /// Each as "Name: value".
  std::vector<std::string> headers;
  std::string_view body;
  /// HTTP/2, whatever the server offers.
  bool is_grpc = false;
};

struct Response {
  /// 0 if there was no whole reply.
  int64_t status = 0;
  /// By their names in lower case. Trailers are among them.
  std::map<std::string, std::string> headers;
  std::string body;

  bool IsSuccess() const { return status >= 200 && status < 300; }
  std::string Header(const std::string& name) const;
};

/// libcurl, for one request and its reply at a time. It verifies TLS, takes a proxy from the usual
/// variables, and follows no redirect.
class Exchanger {
 public:
  struct Outcome {
    Response response;
    /// Why there is no reply.
    std::string fault;
    bool may_pass = true;
    /// The server may have got the request.
    bool was_sent = false;
    /// The whole URL of a redirect.
    std::string redirect;
  };

  /// `authorities` is a PEM file, or empty for the system's. `patience` is how long nothing may
  /// move.
  Exchanger(std::string authorities, std::chrono::milliseconds patience);

  /// A stop request ends it, but only after `grace`.
  Outcome Exchange(const Request& request, std::chrono::seconds grace);

 private:
  std::string authorities_;
  std::chrono::milliseconds patience_;
  std::unique_ptr<void, void (*)(void*)> handle_;
};

}  // namespace wharf::web
