#include "connectors/hive/socket.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/pkcs12.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>

#include <cerrno>
#include <system_error>

#include "base/cancel.h"

namespace wharf::hive {
namespace {

template <typename T, auto kFree>
using Owned = std::unique_ptr<T, decltype([](T* owned) { kFree(owned); })>;

void SetOption(const File& socket, int level, int name, int value) {
  setsockopt(socket.fd(), level, name, &value, sizeof value);
}

/// False if the file is not PKCS #12 under that password, or has no certificate.
bool AddPkcs12(const Address& address, X509_STORE* store) {
  const std::string bytes = ReadFile(address.trust_store);
  const auto* start = reinterpret_cast<const unsigned char*>(bytes.data());
  const Owned<PKCS12, PKCS12_free> bundle(d2i_PKCS12(nullptr, &start, std::ssize(bytes)));
  STACK_OF(X509)* certificates = nullptr;
  if (bundle == nullptr || PKCS12_parse(bundle.get(), address.trust_store_password.c_str(), nullptr,
                                        nullptr, &certificates) != 1)
    return false;
  const int count = sk_X509_num(certificates);
  for (int i = 0; i < count; ++i) X509_STORE_add_cert(store, sk_X509_value(certificates, i));
  OSSL_STACK_OF_X509_free(certificates);
  return count > 0;
}

void LoadAuthorities(const Address& address, SSL_CTX* context) {
  if (address.trust_store.empty()) {
    SSL_CTX_set_default_verify_paths(context);
  } else if (SSL_CTX_load_verify_file(context, address.trust_store.c_str()) != 1 &&
             !AddPkcs12(address, SSL_CTX_get_cert_store(context))) {
    throw Error(Code::kUsage, "{} holds no certificate that can be read", address.trust_store)
        .Hint(
            "sslTrustStore takes PEM, or PKCS #12 with its trustStorePassword; keytool "
            "-importkeystore converts JKS");
  }
}

}  // namespace

bool Patience::Allows() {
  const Clock::time_point now = Clock::now();
  if (StopRequested()) {
    if (!stop_seen_) stop_seen_ = now;
    if (now >= *stop_seen_ + grace) ThrowIfStopRequested();
  }
  return now < deadline;
}

void Socket::FreeTls::operator()(SSL* tls) const { SSL_free(tls); }

Socket::Socket(const Address& address, Patience& patience)
    : address_(address), patience_(patience), file_(Connect()) {
  SetOption(file_, IPPROTO_TCP, TCP_NODELAY, 1);
  // A target's session is idle while files are staged.
  SetOption(file_, SOL_SOCKET, SO_KEEPALIVE, 1);
  SetOption(file_, IPPROTO_TCP, TCP_KEEPIDLE, 60);
  SetOption(file_, IPPROTO_TCP, TCP_KEEPINTVL, 10);
  if (address.uses_tls) StartTls();
}

File Socket::Connect() {
  const addrinfo wanted = {.ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  const int failure =
      getaddrinfo(address_.host.c_str(), std::to_string(address_.port).c_str(), &wanted, &first);
  const Owned<addrinfo, freeaddrinfo> found(first);
  int fault = 0;
  for (const addrinfo* at = first; at != nullptr; at = at->ai_next) {
    File file(socket(at->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0),
              address_.Name());
    fault = file.fd() >= 0 && connect(file.fd(), at->ai_addr, at->ai_addrlen) == 0 ? 0 : errno;
    if (fault == EINPROGRESS) {
      Wait(file.fd(), POLLOUT);
      socklen_t size = sizeof fault;
      getsockopt(file.fd(), SOL_SOCKET, SO_ERROR, &fault, &size);
    }
    if (fault == 0) return file;
  }
  throw Error(Code::kUnavailable, "cannot connect to {}: {}", address_.Name(),
              failure != 0 ? gai_strerror(failure) : std::generic_category().message(fault));
}

void Socket::StartTls() {
  const Owned<SSL_CTX, SSL_CTX_free> context(SSL_CTX_new(TLS_client_method()));
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
  SSL_CTX_set_options(context.get(), SSL_OP_IGNORE_UNEXPECTED_EOF);
  LoadAuthorities(address_, context.get());
  tls_.reset(SSL_new(context.get()));
  SSL_set_fd(tls_.get(), file_.fd());
  X509_VERIFY_PARAM* const rules = SSL_get0_param(tls_.get());
  // As in Java, a certificate in the trust store need not be a root.
  X509_VERIFY_PARAM_set_flags(rules, X509_V_FLAG_PARTIAL_CHAIN);
  if (X509_VERIFY_PARAM_set1_ip_asc(rules, address_.host.c_str()) != 1) {
    if (X509_VERIFY_PARAM_set1_host(rules, address_.host.data(), address_.host.size()) != 1)
      throw Error(Code::kUsage, "the Hive address has a host that is not valid");
    SSL_set_tlsext_host_name(tls_.get(), address_.host.c_str());
  }
  ERR_clear_error();
  for (int result = 0; (result = SSL_connect(tls_.get())) != 1;) {
    if (const auto verdict = SSL_get_verify_result(tls_.get()); verdict != X509_V_OK) {
      throw Error(Code::kRefused, "the TLS certificate of {} cannot be trusted: {}",
                  address_.Name(), X509_verify_cert_error_string(verdict))
          .Hint("name its authority with sslTrustStore, and use the host's name as it has it");
    }
    AwaitRetry(result, POLLIN);
  }
}

void Socket::Wait(int fd, int events) {
  do {
    if (!patience_.Allows()) throw Error(Code::kUnavailable, "{} does not answer", address_.Name());
  } while (PollBriefly(fd, events) == 0);
}

void Socket::AwaitRetry(int64_t result, int events) {
  const int number = errno;
  std::string reason =
      result == 0 ? "the server closed it" : std::generic_category().message(number);
  if (tls_ == nullptr) {
    if (result < 0 && (number == EAGAIN || number == EINTR)) return Wait(file_.fd(), events);
  } else {
    const int need = SSL_get_error(tls_.get(), static_cast<int>(result));
    if (need == SSL_ERROR_WANT_READ) return Wait(file_.fd(), POLLIN);
    if (need == SSL_ERROR_WANT_WRITE) return Wait(file_.fd(), POLLOUT);
    const char* const cause = ERR_reason_error_string(ERR_get_error());
    if (need == SSL_ERROR_SSL && cause != nullptr) reason = fmt::format("TLS failed ({})", cause);
  }
  throw Error(Code::kUnavailable, "lost the connection to {}: {}", address_.Name(), reason);
}

size_t Socket::ReadSome(std::span<char> out) {
  const int most = static_cast<int>(std::min<size_t>(out.size(), INT32_MAX));
  while (true) {
    if (tls_ != nullptr) ERR_clear_error();
    const int64_t count = tls_ != nullptr ? SSL_read(tls_.get(), out.data(), most)
                                          : recv(file_.fd(), out.data(), most, 0);
    if (count > 0) return count;
    AwaitRetry(count, POLLIN);
  }
}

void Socket::Write(std::string_view bytes) {
  while (!bytes.empty()) {
    const int most = static_cast<int>(std::min<size_t>(bytes.size(), INT32_MAX));
    if (tls_ != nullptr) ERR_clear_error();
    const int64_t count = tls_ != nullptr ? SSL_write(tls_.get(), bytes.data(), most)
                                          : send(file_.fd(), bytes.data(), most, MSG_NOSIGNAL);
    count > 0 ? bytes.remove_prefix(count) : AwaitRetry(count, POLLOUT);
  }
}

bool Socket::IsSpent() const {
  pollfd watched = {.fd = file_.fd(), .events = POLLIN};
  return poll(&watched, 1, 0) != 0;
}

}  // namespace wharf::hive
