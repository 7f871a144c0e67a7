#include "cluster/channel.h"

#include <fmt/ranges.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/rand.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cstring>

#include "base/cancel.h"
#include "base/error.h"

namespace wharf::cluster {
namespace {

constexpr int kHandshakeSeconds = 30;
constexpr size_t kHeaderBytes = 1 + sizeof(uint64_t);

using Bio = std::unique_ptr<BIO, decltype(&BIO_free)>;

Error Lost() {
  ERR_clear_error();
  return {Code::kUnavailable, "the connection between a task and the driver was lost"};
}

Error CannotUse(std::string_view action, const std::string& host, const std::string& port) {
  const unsigned long fault = ERR_peek_error();
  const char* reason = ERR_reason_error_string(fault);
  return {Code::kUnavailable,
          "cannot {} {}:{}: {}",
          action,
          host,
          port,
          reason != nullptr ? reason : std::generic_category().message(ERR_GET_REASON(fault))};
}

std::string Bracketed(const std::string& host) {
  return host.contains(':') && !host.starts_with('[') ? "[" + host + "]" : host;
}

File TakeSocket(const Bio& bio) {
  BIO_ctrl(bio.get(), BIO_CTRL_SET_CLOSE, BIO_NOCLOSE, nullptr);
  return {static_cast<int>(BIO_get_fd(bio.get(), nullptr)), "a socket"};
}

void SetOption(const File& socket, int level, int name, const auto& value) {
  setsockopt(socket.fd(), level, name, &value, sizeof value);
}

unsigned GiveKey(SSL* tls, unsigned char* out, unsigned room) {
  const std::string& key = static_cast<const Channel*>(SSL_get_app_data(tls))->key();
  return key.size() > room ? 0 : std::ranges::copy(key, out).out - out;
}

SSL_CTX* Context() {
  static SSL_CTX* const context = [] {
    SSL_CTX* made = SSL_CTX_new(TLS_method());
    SSL_CTX_set_min_proto_version(made, TLS1_3_VERSION);
    SSL_CTX_set_ciphersuites(made, "TLS_AES_128_GCM_SHA256");
    SSL_CTX_set_num_tickets(made, 0);
    SSL_CTX_set_psk_server_callback(made, [](SSL* tls, const char* /*identity*/, unsigned char* key,
                                             unsigned room) { return GiveKey(tls, key, room); });
    SSL_CTX_set_psk_client_callback(
        made, [](SSL* tls, const char* /*hint*/, char* identity, unsigned identity_room,
                 unsigned char* key, unsigned room) {
          std::snprintf(identity, identity_room, "wharf");
          return GiveKey(tls, key, room);
        });
    return made;
  }();
  return context;
}

File Listen(const std::string& host, std::string& port) {
  const Bio bio(BIO_new_accept((Bracketed(host) + ":" + port).c_str()), BIO_free);
  if (bio == nullptr || BIO_set_bind_mode(bio.get(), BIO_BIND_REUSEADDR | BIO_SOCK_NONBLOCK) <= 0 ||
      BIO_do_accept(bio.get()) <= 0)
    throw CannotUse("listen on", host, port);
  port = BIO_get_accept_port(bio.get());
  return TakeSocket(bio);
}

}  // namespace

std::string Ticket::NewKey() {
  std::array<unsigned char, 24> bytes{};
  if (RAND_bytes(bytes.data(), bytes.size()) != 1)
    throw Error(Code::kInternal, "no random key could be made");
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

std::unique_ptr<Channel> Channel::Connect(const Ticket& ticket) {
  const Bio bio(BIO_new_connect((Bracketed(ticket.host) + ":" + ticket.port).c_str()), BIO_free);
  if (bio == nullptr || BIO_do_connect(bio.get()) <= 0)
    throw CannotUse("reach the driver at", ticket.host, ticket.port);
  auto channel = std::make_unique<Channel>(TakeSocket(bio), ticket.key);
  // No certificate is trusted, so only the key can complete the handshake.
  SSL_set_verify(channel->tls_.get(), SSL_VERIFY_PEER, nullptr);
  channel->Shake(SSL_connect);
  return channel;
}

Channel::Channel(File socket, std::string key)
    : socket_(std::move(socket)), key_(std::move(key)), tls_(SSL_new(Context()), SSL_free) {
  if (tls_ == nullptr) throw std::bad_alloc();
  SSL_set_fd(tls_.get(), socket_.fd());
  SSL_set_app_data(tls_.get(), this);
  SetOption(socket_, IPPROTO_TCP, TCP_NODELAY, 1);
  // A machine that is gone is noticed in about a minute.
  SetOption(socket_, SOL_SOCKET, SO_KEEPALIVE, 1);
  SetOption(socket_, IPPROTO_TCP, TCP_KEEPIDLE, 20);
  SetOption(socket_, IPPROTO_TCP, TCP_KEEPINTVL, 5);
}

void Channel::Accept() { Shake(SSL_accept); }

void Channel::Shake(int (*step)(ssl_st*)) {
  SetOption(socket_, SOL_SOCKET, SO_RCVTIMEO, timeval{kHandshakeSeconds});
  if (step(tls_.get()) != 1) throw Lost();
  SetOption(socket_, SOL_SOCKET, SO_RCVTIMEO, timeval{});
}

void Channel::Send(Frame::Kind kind, std::string_view bytes) {
  std::string frame(kHeaderBytes, static_cast<char>(kind));
  const uint64_t size = bytes.size();
  std::memcpy(&frame[1], &size, sizeof size);
  frame += bytes;
  size_t written = 0;
  const std::scoped_lock lock(sending_);
  if (SSL_write_ex(tls_.get(), frame.data(), frame.size(), &written) != 1) throw Lost();
}

Frame Channel::Receive() {
  std::array<char, kHeaderBytes> header{};
  Read(header);
  uint64_t size = 0;
  std::memcpy(&size, &header[1], sizeof size);
  Frame frame = {static_cast<Frame::Kind>(header[0]), std::string(size, '\0')};
  Read(frame.bytes);
  return frame;
}

void Channel::Read(std::span<char> out) {
  for (size_t count = 0; !out.empty(); out = out.subspan(count)) {
    if (SSL_read_ex(tls_.get(), out.data(), out.size(), &count) != 1) throw Lost();
  }
}

void Channel::HangUp() const { shutdown(socket_.fd(), SHUT_WR); }
void Channel::Break() const { shutdown(socket_.fd(), SHUT_RDWR); }
bool Channel::HasPeerHungUp() const { return PollBriefly(socket_.fd(), POLLRDHUP) != 0; }

Listener::Listener(const std::string& host, std::string port)
    : port_(std::move(port)), socket_(Listen(host, port_)) {}

std::optional<File> Listener::Accept() const {
  const int fd = PollBriefly(socket_.fd(), POLLIN) == 0
                     ? -1
                     : accept4(socket_.fd(), nullptr, nullptr, SOCK_CLOEXEC);
  return fd < 0 ? std::nullopt : std::optional(File(fd, "a socket"));
}

}  // namespace wharf::cluster
