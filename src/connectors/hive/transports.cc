#include "connectors/hive/transports.h"

#include <simdutf.h>
#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/transport/TBufferTransports.h>
#include <thrift/transport/THttpTransport.h>

#include <array>
#include <bit>
#include <map>
#include <ranges>

#include "base/strings.h"
#include "base/units.h"

namespace wharf::hive {
namespace {

namespace thrift = apache::thrift;
using thrift::transport::TTransport;

constexpr size_t kBufferBytes = 64 * kKiB;

/// The usual limits are below the size of one large value.
std::shared_ptr<thrift::TConfiguration> Limits() {
  return std::make_shared<thrift::TConfiguration>(INT32_MAX, INT32_MAX);
}

Error LoginRefused(const Address& address) {
  return Error(Code::kDatabase, "{} refused the login of {}", address.Name(), Quoted(address.user))
      .Hint("check the user and the password, which --password-file can give");
}

class SocketTransport : public thrift::transport::TVirtualTransport<SocketTransport> {
 public:
  SocketTransport(const Address& address, Patience& patience)
      : TVirtualTransport(Limits()), address_(address), patience_(patience) {
    Reconnect();
  }

  void Reconnect() { socket_ = std::make_unique<Socket>(address_, patience_); }
  Socket& socket() { return *socket_; }

  bool isOpen() const override { return true; }
  void close() override {}
  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): so a transport is defined.
  uint32_t read(uint8_t* out, uint32_t size) {
    return socket_->ReadSome({reinterpret_cast<char*>(out), size});
  }
  void write(const uint8_t* bytes, uint32_t size) {
    socket_->Write({reinterpret_cast<const char*>(bytes), size});
  }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

 private:
  const Address& address_;
  Patience& patience_;
  std::unique_ptr<Socket> socket_;
};

/// SASL PLAIN. Each message is a status, a length and that many bytes.
void LogIn(const Address& address, SocketTransport& transport) {
  enum Status : uint8_t { kStart = 1, kOk, kBad, kError, kComplete };
  const auto message = [](Status status, const std::string& content) {
    const auto length =
        std::bit_cast<std::array<char, 4>>(std::byteswap(static_cast<uint32_t>(content.size())));
    return static_cast<char>(status) + std::string(length.begin(), length.end()) + content;
  };
  transport.socket().Write(message(kStart, "PLAIN") +
                           message(kOk, '\0' + address.user + '\0' + address.password));
  uint8_t status = 0;
  uint32_t length = 0;
  transport.readAll(&status, sizeof status);
  transport.readAll(reinterpret_cast<uint8_t*>(&length), sizeof length);
  length = std::byteswap(length);
  if (status < kBad || status > kComplete || length > kBufferBytes)
    throw thrift::TException("its reply is not SASL");
  std::string reason(length, '\0');
  transport.readAll(reinterpret_cast<uint8_t*>(reason.data()), length);
  if (status == kComplete) return;
  // Its words are not passed on, since they may repeat the password.
  if (!reason.contains("mechanism")) throw LoginRefused(address);
  throw Error(Code::kDatabase, "{} takes no login by password", address.Name())
      .Hint("Kerberos is not supported");
}

/// Thrift's own client can send neither a login nor cookies.
class HttpTransport : public thrift::transport::THttpTransport {
 public:
  HttpTransport(const Address& address, std::shared_ptr<SocketTransport> connection)
      : THttpTransport(connection, Limits()),
        address_(address),
        connection_(std::move(connection)) {
    const std::string login = address.user + ':' + address.password;
    login_.resize(simdutf::base64_length_from_binary(login.size()));
    simdutf::binary_to_base64(login.data(), login.size(), login_.data());
  }

  void flush() override {
    resetConsumedMessageSize();
    // The session outlasts a connection that the server, or a proxy, has closed as idle.
    if (is_used_ && (std::exchange(is_closing_, false) || connection_->socket().IsSpent()))
      connection_->Reconnect();
    is_used_ = true;
    const auto cookies = std::ranges::to<std::vector>(std::views::values(cookies_));
    const std::string body = writeBuffer_.getBufferAsString();
    writeBuffer_.resetBuffer();
    const std::string_view path = address_.http_path;
    connection_->socket().Write(fmt::format(
        "POST /{} HTTP/1.1\r\nHost: {}\r\nAuthorization: Basic {}\r\n{}"
        "Content-Type: application/x-thrift\r\nAccept: application/x-thrift\r\n"
        "X-XSRF-HEADER: true\r\nContent-Length: {}\r\n\r\n{}",
        PercentEncode(path.substr(path.starts_with('/') ? 1 : 0), "/-._~"), address_.Endpoint(),
        login_, cookies.empty() ? "" : fmt::format("Cookie: {}\r\n", Join(cookies, "; ")),
        body.size(), body));
    readHeaders_ = true;
  }

 protected:
  bool parseStatusLine(char* line) override {
    const std::vector<std::string> words = Split(line, ' ');
    if (words.size() < 2 || !words[0].starts_with("HTTP/"))
      throw thrift::TException("its reply is not HTTP");
    const uint64_t status = ParseCount(words[1]).value_or(0);
    is_closing_ = words[0] == "HTTP/1.0";
    if (status == 100 || status == 200) return status == 200;
    if (status == 401 || status == 403) throw LoginRefused(address_);
    const bool may_pass = status == 429 || (status >= 502 && status <= 504);
    throw Error(may_pass ? Code::kUnavailable : Code::kIo, "{} answered with HTTP status {}",
                address_.Name(), status)
        .Hint(may_pass ? "" : "check httpPath, which is cliservice by default");
  }

  void parseHeader(char* line) override {
    const std::string_view header = line;
    const size_t colon = header.find(':');
    const std::string name = LowerAscii(header.substr(0, colon));
    const std::string_view value = Trim(header.substr(colon + 1));
    if (name == "content-length") contentLength_ = ParseCount(value).value_or(0);
    if (name == "transfer-encoding") chunked_ = LowerAscii(value).ends_with("chunked");
    if (name == "connection") is_closing_ = EqualsIgnoringAsciiCase(value, "close");
    // They spare the server a check of each call's password, and lead a balancer to one server.
    if (name == "set-cookie")
      cookies_[std::string(value.substr(0, value.find('=')))] = value.substr(0, value.find(';'));
  }

 private:
  const Address& address_;
  std::shared_ptr<SocketTransport> connection_;
  std::string login_;
  std::map<std::string, std::string> cookies_;
  bool is_used_ = false;
  bool is_closing_ = false;
};

std::shared_ptr<TTransport> OpenTransport(const Address& address, Patience& patience) {
  const auto connection = std::make_shared<SocketTransport>(address, patience);
  if (address.transport == Transport::kHttp)
    return std::make_shared<HttpTransport>(address, connection);
  if (address.transport == Transport::kUnframed)
    return std::make_shared<thrift::transport::TBufferedTransport>(connection, kBufferBytes,
                                                                   Limits());
  LogIn(address, *connection);
  return std::make_shared<thrift::transport::TFramedTransport>(connection, Limits());
}

}  // namespace

std::shared_ptr<thrift::protocol::TProtocol> Connect(const Address& address, Patience& patience) {
  const auto protocol =
      std::make_shared<thrift::protocol::TBinaryProtocol>(OpenTransport(address, patience));
  protocol->setStrict(true, true);
  return protocol;
}

}  // namespace wharf::hive
