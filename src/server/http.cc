#include "server/http.h"

#define CPPHTTPLIB_OPENSSL_SUPPORT
#define CPPHTTPLIB_LISTEN_BACKLOG 512
#include <httplib.h>

#include "base/error.h"
#include "base/strings.h"

namespace wharf::server {
namespace {

constexpr size_t kLongestPath = 1024;

bool HasBody(const httplib::Request& request) {
  return request.get_header_value_u64("Content-Length") > 0 ||
         request.has_header("Transfer-Encoding");
}

void Answer(const HttpServer::Handler& handler, const httplib::Request& given,
            httplib::Response& reply, const httplib::ContentReader* reader) {
  Request request = {.method = given.method,
                     .path = given.path,
                     .query = given.params,
                     .client = given.remote_addr,
                     .has_client_left = given.is_connection_closed};
  for (const auto& [name, value] : given.headers) request.headers.emplace(LowerAscii(name), value);
  request.read_body = [&](const ByteTaker& take) {
    return reader == nullptr ||
           (!given.is_multipart_form_data() &&
            (*reader)([&](const char* bytes, size_t size) { return take({bytes, size}); }));
  };
  Response response = handler(request);
  reply.status = response.status;
  for (const auto& [name, value] : response.headers) {
    reply.headers.erase(name);
    reply.set_header(name, value);
  }
  if (!response.stream) {
    if (!response.media_type.empty())
      reply.set_content(std::move(response.body), response.media_type);
    return;
  }
  reply.set_chunked_content_provider(
      response.media_type,
      [stream = std::move(response.stream)](size_t /*offset*/, httplib::DataSink& sink) {
        const bool is_whole = stream([&](std::string_view bytes) {
          return bytes.empty() || sink.write(bytes.data(), bytes.size());
        });
        if (is_whole) sink.done();
        return is_whole;
      });
}

std::unique_ptr<httplib::Server> NewServer(const std::string& certificate, const std::string& key) {
  if (certificate.empty()) return std::make_unique<httplib::Server>();
  auto server = std::make_unique<httplib::SSLServer>(certificate.c_str(), key.c_str());
  if (!server->is_valid())
    throw Error(Code::kUsage, "{} and {} are not a certificate and its key, in PEM", certificate,
                key);
  return server;
}

}  // namespace

struct HttpServer::Library {
  Handler handler;
  std::unique_ptr<httplib::Server> server;
};

HttpServer::HttpServer(const std::string& certificate, const std::string& key, Handler handler)
    : library_(std::make_unique<Library>(std::move(handler), NewServer(certificate, key))) {
  using Routing = httplib::Server::HandlerResponse;
  constexpr size_t kUsualThreads = 8;
  constexpr size_t kMostThreads = 512;
  httplib::Server& server = *library_->server;
  server.new_task_queue = [] { return new httplib::ThreadPool(kUsualThreads, kMostThreads); };
  server.set_tcp_nodelay(true)
      .set_keep_alive_max_count(10'000)
      .set_read_timeout(30)
      .set_write_timeout(120)
      .set_payload_max_length(SIZE_MAX);
  // The library's own choice would let a second server share the port.
  server.set_socket_options([](socket_t socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  server.set_default_headers({{"X-Content-Type-Options", "nosniff"},
                              {"Cache-Control", "no-store"},
                              {"Referrer-Policy", "no-referrer"},
                              {"Content-Security-Policy",
                               "default-src 'none'; form-action 'self'; frame-ancestors 'none'"}});
  server.set_pre_routing_handler([this](const httplib::Request& request, httplib::Response& reply) {
    auto& mended = const_cast<httplib::Request&>(request);
    // No reply is sent in ranges.
    mended.ranges.clear();
    // Or the library would take the connection's next request for the body of a DELETE.
    if (!HasBody(request) && !request.has_header("Content-Length"))
      mended.set_header("Content-Length", "0");
    const bool takes_body = request.method == "POST" || request.method == "PUT";
    // Only the library's own routing can read a body, and that runs a regular expression.
    if (takes_body && HasBody(request) && request.path.size() <= kLongestPath)
      return Routing::Unhandled;
    Answer(library_->handler, request, reply, nullptr);
    return Routing::Handled;
  });
  const auto with_body = [this](const httplib::Request& request, httplib::Response& reply,
                                const httplib::ContentReader& reader) {
    Answer(library_->handler, request, reply, &reader);
  };
  server.Post("[^]*", with_body).Put("[^]*", with_body);
}

HttpServer::~HttpServer() = default;

int HttpServer::Bind(const std::string& host, int port) {
  httplib::Server& server = *library_->server;
  const int bound = port == 0                         ? server.bind_to_any_port(host)
                    : server.bind_to_port(host, port) ? port
                                                      : -1;
  if (bound < 0)
    throw Error(Code::kIo, "cannot listen on port {} of {}", port, host)
        .Hint("another program may have that port; choose one with --port");
  return bound;
}

void HttpServer::Serve() { library_->server->listen_after_bind(); }

void HttpServer::Stop() {
  library_->server->wait_until_ready();
  library_->server->stop();
}

}  // namespace wharf::server
