#pragma once

// The line between a task and its driver. It is TLS under a key that only the tasks of one job are
// given, so credentials and rejected rows pass neither through Spark nor in the clear.

#include <chrono>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "base/file.h"

struct ssl_st;

namespace wharf::cluster {

struct Frame {
  enum class Kind : uint8_t {
    // From a task.
    kHello,     ///< Its number.
    kProgress,  ///< Rows and bytes so far.
    kMessage,
    kDone,
    kFault,  ///< Why it gives up.
    // From the driver.
    kAssignment,
    kDismissal,  ///< The share is staged, by this attempt or another.
  };

  Kind kind;
  std::string bytes;
};

/// Where a driver listens, and the key. Its text is what Spark hands to each task.
struct Ticket {
  std::string host;
  std::string port;
  std::string key;

  static std::string NewKey();
};

/// Any fault is `Code::kUnavailable`.
class Channel {
 public:
  static std::unique_ptr<Channel> Connect(const Ticket& ticket);
  Channel(File socket, std::string key);

  /// On the driver's side, before anything else. Gives up on a peer that is slow or lacks the key.
  void Accept();
  /// Thread-safe, but not while another thread receives.
  void Send(Frame::Kind kind, std::string_view bytes = "");
  Frame Receive();

  // These can be called from any thread at any time.
  /// Tells the peer that nothing more will come.
  void HangUp() const;
  /// Ends a wait for the peer, too.
  void Break() const;
  /// Waits briefly for that.
  bool HasPeerHungUp() const;

  const std::string& key() const { return key_; }

 private:
  void Shake(int (*step)(ssl_st*));
  void Read(std::span<char> out);

  File socket_;
  std::string key_;
  std::unique_ptr<ssl_st, void (*)(ssl_st*)> tls_;
  std::mutex sending_;
};

class Listener {
 public:
  /// Port "0" is any that is free.
  Listener(const std::string& host, std::string port);

  const std::string& port() const { return port_; }
  /// Waits briefly for a connection.
  std::optional<File> Accept() const;

 private:
  std::string port_;
  File socket_;
};

}  // namespace wharf::cluster
