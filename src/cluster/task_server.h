#pragma once

#include <condition_variable>
#include <list>
#include <thread>

#include "cluster/channel.h"
#include "engine/cluster.h"

namespace wharf::cluster {

/// The driver's end of one job. It hands out assignments, and keeps the messages of each task's
/// first attempt to finish, on disk.
class TaskServer {
 public:
  /// The job and the progress outlive it.
  TaskServer(const ClusterJob& job, Progress& progress, Listener listener, std::string key);
  /// Tells all attempts to stop, and gives them a moment to roll back.
  ~TaskServer();

  /// Waits briefly for the task to finish. If it has, gives its messages to the job.
  bool Deliver(size_t task);
  bool HasHeardFromTask();
  /// Why the last attempt to give up did; empty if none has.
  std::string LastFault();

 private:
  using Lock = std::unique_lock<std::mutex>;

  /// In the spool.
  struct Extent {
    uint64_t offset;
    size_t size;
  };
  struct Task {
    std::optional<std::vector<Extent>> messages;
    /// Of the attempt that has come furthest.
    uint64_t rows = 0;
    uint64_t bytes = 0;
  };
  struct Attempt {
    Channel channel;
    /// Set while it takes up one of `most_at_once`.
    Task* task = nullptr;
    bool has_ended = false;
    std::jthread thread;

    Attempt(File socket, const std::string& key) : channel(std::move(socket), key) {}
  };

  void Listen(const std::stop_token& stop);
  void Serve(Attempt& attempt);
  /// False if the attempt is not needed.
  bool Admit(Attempt& attempt, Task& task);
  void Follow(Channel& channel, Task& task);
  void Advance(Task& task, std::string_view progress);
  Extent Keep(std::string_view message);
  void Finish(const Channel& winner, Task& task, std::vector<Extent> messages);

  const ClusterJob& job_;
  Progress& progress_;
  Listener listener_;
  std::string key_;
  File spool_ = File::Temporary();
  std::atomic<uint64_t> spool_size_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Task> tasks_;
  std::list<Attempt> attempts_;
  std::string last_fault_;
  bool has_heard_ = false;
  bool is_closing_ = false;
  std::jthread listening_;
};

}  // namespace wharf::cluster
