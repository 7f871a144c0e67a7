#pragma once

// The contract of a cluster. It runs tasks and carries their bytes, and knows nothing of exports.

#include <functional>
#include <string>
#include <string_view>

#include "engine/progress.h"

namespace wharf {

struct ClusterJob {
  size_t tasks = 0;
  size_t most_at_once = 0;
  /// What a task is told. It may hold secrets. Thread-safe.
  std::function<std::string(size_t task)> assignment;
  /// Is given the messages of each task's first attempt to finish, in the order of the tasks.
  std::function<void(std::string_view message)> receive;
};

class Cluster {
 public:
  virtual ~Cluster() = default;

  /// For messages.
  virtual std::string Name() const = 0;
  /// Has `RunTask` called for each task, once or more, and sums up their progress. However it ends,
  /// the attempts that are left have been told to stop. `Code::kUnavailable` if a task keeps
  /// failing.
  virtual void Run(const ClusterJob& job, Progress& progress) = 0;
  /// Begins to give the machines back. Another `Run` takes them anew.
  virtual void Release() = 0;
};

}  // namespace wharf
