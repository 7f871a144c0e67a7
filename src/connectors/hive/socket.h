#pragma once

#include <openssl/types.h>

#include <chrono>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "base/error.h"
#include "base/file.h"
#include "connectors/hive/address.h"

namespace wharf::hive {

/// How long the waits of one session may go on.
class Patience {
 public:
  using Clock = std::chrono::steady_clock;

  /// A stop request is honoured only after this long.
  std::chrono::milliseconds grace{};
  Clock::time_point deadline = Clock::time_point::max();

  /// Throws for a stop request. False once the deadline has passed.
  bool Allows();

 private:
  std::optional<Clock::time_point> stop_seen_;
};

/// A TCP connection, with TLS if the address asks for it. Thrift's own cannot stop waiting on
/// request. A broken connection is `Code::kUnavailable`.
class Socket {
 public:
  /// Both must outlive it.
  Socket(const Address& address, Patience& patience);

  /// Waits for at least a byte.
  size_t ReadSome(std::span<char> out);
  void Write(std::string_view bytes);
  /// Whether the server has closed it, or spoken, while no reply was due.
  bool IsSpent() const;

 private:
  struct FreeTls {
    void operator()(SSL* tls) const;
  };

  File Connect();
  void StartTls();
  void Wait(int fd, int events);
  /// After a call that returned `result` and did not succeed: waits if it can be repeated, and
  /// otherwise throws.
  void AwaitRetry(int64_t result, int events);

  const Address& address_;
  Patience& patience_;
  File file_;
  std::unique_ptr<SSL, FreeTls> tls_;
};

}  // namespace wharf::hive
