#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace wharf::server {

/// Takes bytes, and returns whether it wants more.
using ByteTaker = std::function<bool(std::string_view)>;

struct Request {
  std::string method;
  /// Decoded, as is the query.
  std::string path;
  std::multimap<std::string, std::string> query;
  /// By their names in lower case.
  std::map<std::string, std::string> headers;
  /// The client's address.
  std::string client;
  /// Can be called once. False unless all of the body was taken.
  std::function<bool(const ByteTaker&)> read_body;
  std::function<bool()> has_client_left;

  std::string Header(const std::string& name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? "" : found->second;
  }
};

struct Response {
  int status = 200;
  std::string media_type;
  std::string body;
  std::vector<std::pair<std::string, std::string>> headers;
  /// In place of `body`. If it returns false, the client sees that the reply is cut off. It must
  /// not throw.
  std::function<bool(const ByteTaker&)> stream;
};

/// HTTP/1.1 with a thread for each connection.
class HttpServer {
 public:
  /// Must not throw.
  using Handler = std::function<Response(const Request&)>;

  /// With TLS unless `certificate` is empty. Both are PEM files.
  HttpServer(const std::string& certificate, const std::string& key, Handler handler);
  ~HttpServer();

  /// Port 0 is any that is free. Returns the port.
  int Bind(const std::string& host, int port);
  /// Until `Stop`, and then until the requests under way have ended.
  void Serve();
  /// Thread-safe. Follows `Serve`, or waits for it.
  void Stop();

 private:
  struct Library;
  std::unique_ptr<Library> library_;
};

}  // namespace wharf::server
