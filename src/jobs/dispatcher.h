#pragma once

#include <list>
#include <span>

#include "catalog/catalog.h"
#include "jobs/self_process.h"

namespace wharf {

/// Starts a worker for each run that is queued, as far as `server.max-runs` allows. Several may
/// serve one catalog. An object has one run at a time, in the order of their ids.
class Dispatcher {
 public:
  /// It takes the runs of that `RunOrder::host`.
  explicit Dispatcher(std::string host);

  /// Takes note of workers that have ended, and starts others. Returns whether any had ended.
  /// A run stays queued while it `Reads` one of the objects that are `to_come`.
  bool Step(std::span<const int64_t> to_come = {});
  /// At any remove.
  bool Reads(int64_t object, std::span<const int64_t> inputs);
  /// Until a worker ends, `Wake` is called, or that much time has passed.
  void Wait(std::chrono::milliseconds time);
  /// Thread-safe.
  void Wake() const;

  bool IsIdle() const { return workers_.empty(); }
  /// Asks the workers to roll back, and waits for them.
  void StopWorkers();

 private:
  bool AwaitsInput(const Json& run);
  void Start(const Json& run);

  Catalog catalog_;
  Json host_;
  int64_t most_runs_;
  File alarm_;
  std::list<SelfProcess> workers_;
};

}  // namespace wharf
