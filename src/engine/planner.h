#pragma once

#include "engine/filtered_source.h"
#include "engine/incremental_run.h"
#include "engine/lessons.h"
#include "engine/plan.h"

namespace wharf {

/// The steps from a source and a sink to a plan, which the tasks of a cluster take just as their
/// driver does. They are called in this order.
class Planner {
 public:
  /// Opens the sink.
  Planner(const FilteredSource& source, Sink& sink, const ExportRequest& request,
          const Resources& resources, const Lessons& lessons, Progress& progress);

  /// For an incremental export.
  Increment& Begin(IncrementalRun& run);
  /// The plan still lacks its method.
  LoadSpec Resolve(Plan& plan);

  /// Those that are exported.
  const Source& rows() const { return increment_ == nullptr ? source_ : increment_->source(); }
  const Survey& survey() const { return *survey_; }

 private:
  const FilteredSource& source_;
  Sink& sink_;
  const ExportRequest& request_;
  const Resources& resources_;
  const Lessons& lessons_;
  Progress& progress_;
  std::optional<ExistingTarget> existing_;
  Mapping mapping_;
  Increment* increment_ = nullptr;
  std::unique_ptr<Survey> survey_;
};

}  // namespace wharf
