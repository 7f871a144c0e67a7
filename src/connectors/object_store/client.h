#pragma once

#include <arrow/filesystem/filesystem.h>

#include <future>
#include <mutex>
#include <thread>

#include "base/cancel.h"
#include "base/error.h"
#include "connectors/object_store/systems.h"

namespace wharf::store {

/// The program's `ThrowIfStopRequested`. This module's own copy hears of no request.
using StopCheck = void (*)();

/// Starts `work` on a thread that nobody has to wait for. It must own all that it uses.
template <typename Work>
auto InBackground(Work work) {
  // The work is destroyed before its result is there, since that may take a request too.
  std::packaged_task<decltype(work())()> task([owned = std::move(work)] mutable {
    Work running = std::move(owned);
    return running();
  });
  auto result = task.get_future();
  std::thread(std::move(task)).detach();
  return result;
}

/// A connection to a store, through which Arrow's calls can be given up and fail as `Error`s.
class Client : public std::enable_shared_from_this<Client> {
 public:
  Client(System system, StopCheck check_stop)
      : system_(std::move(system)), check_stop_(check_stop) {}

  const System& system() const { return system_; }
  /// A path as Arrow takes it.
  std::string Inner(const std::string& path) const;

  /// Returns what `request(file_system)` gives, which is a status or a result. `action` and `path`
  /// are for the message. The request must own all that it uses: after a stop, it is left running.
  template <typename Request>
  auto Call(std::string_view action, const std::string& path, Request request) {
    auto reply = InBackground([self = shared_from_this(), request = std::move(request)] mutable {
      return request(self->Connected());
    });
    Await(reply);
    auto result = reply.get();
    if constexpr (std::is_same_v<decltype(result), arrow::Status>) {
      Check(result, action, path);
    } else {
      Check(result.status(), action, path);
      return std::move(result).ValueUnsafe();
    }
  }

  /// A stop request ends only a wait that has gone on for a while, so that clearing up and
  /// publishing go on as long as the store answers.
  template <typename Future>
  void Await(const Future& future) const {
    if (future.wait_for(std::chrono::seconds(1)) == std::future_status::ready) return;
    while (future.wait_for(kCancelPollInterval) != std::future_status::ready) check_stop_();
  }

  void ThrowIfStopped() const { check_stop_(); }

  /// The size of a file, a space, and what changes whenever the file does. Empty if there is none.
  std::string VersionOf(const std::string& path);

 private:
  arrow::fs::FileSystem& Connected();
  void Check(const arrow::Status& status, std::string_view action, const std::string& path) const;

  System system_;
  StopCheck check_stop_;
  std::mutex mutex_;
  std::shared_ptr<arrow::fs::FileSystem> file_system_;
};

/// Whether a call failed because there is no such file.
bool IsAbsence(const arrow::Status& status);

}  // namespace wharf::store
