#pragma once

#include <memory>

#include "engine/cluster.h"
#include "engine/incremental_run.h"
#include "engine/lessons.h"
#include "engine/transfer.h"

namespace wharf {

/// The driver's side of an export on a cluster. It plans, holds the locks and commits as on one
/// machine, and has tasks (task.h) do the pass that stages the rows.
class Driver {
 public:
  explicit Driver(std::unique_ptr<Cluster> cluster);
  ~Driver();

  /// The source to plan with. It logs what is found out about it, and replaces the one before.
  const Source& Watch(const Source& source);
  /// Forgets what the last attempt found out, but not what the source's filters did.
  void BeginAttempt();

  /// Throws unless both ends can be reached from other machines.
  void Divide(Transfer& transfer) const;
  /// In place of `Transfer::StageRows`. Of the tasks' exceptions, the first in source order
  /// surfaces.
  void StageRows(Transfer& transfer, Sink& sink, Load& load, const Lessons& lessons,
                 const IncrementalRun* incremental);
  void Release() { cluster_->Release(); }
  /// For the report.
  std::string Describe(const Transfer& transfer) const;

 private:
  class WatchedSource;

  std::unique_ptr<Cluster> cluster_;
  std::unique_ptr<WatchedSource> source_;
  std::optional<size_t> lasting_entries_;
};

}  // namespace wharf
