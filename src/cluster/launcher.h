#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>

#include "base/child_process.h"
#include "base/private_folder.h"
#include "cluster/channel.h"

namespace wharf::cluster {

/// The text of launcher.py.
extern const std::string_view kLauncherSource;

struct SparkSettings {
  std::string submit;
  std::string master;
  /// The path of a spark-export.conf; may be empty.
  std::string extra;
};

/// One Spark application: `spark-submit` running launcher.py.
class Launcher {
 public:
  /// Where tasks can reach this machine, by Spark's settings.
  struct Address {
    std::string host;
    std::string bind;
    std::string port;
    /// How long a job may wait for its first task to start.
    std::chrono::milliseconds patience;
  };

  /// Returns once the application is up.
  explicit Launcher(const SparkSettings& settings);
  /// Waits a little for it to end by itself.
  ~Launcher();

  const Address& address() const { return address_; }
  /// Cancels the job before.
  void Submit(const Ticket& ticket, size_t tasks);
  /// Why Spark has given up on the job, or ended; nothing while it has not.
  std::optional<std::string> Failure();
  /// Tells the application to end.
  void Dismiss() { orders_.reset(); }

 private:
  File OpenPipe(const std::string& name) const;
  /// Does not wait.
  std::optional<std::string> NextReply();
  std::string LastWords() const;

  PrivateFolder folder_;
  std::optional<File> orders_;
  File replies_;
  std::string unread_;
  File log_ = File::Temporary();
  std::unique_ptr<ChildProcess> process_;
  Address address_;
  int job_ = 0;
};

}  // namespace wharf::cluster
