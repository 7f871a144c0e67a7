#pragma once

#include "engine/increment.h"
#include "engine/report.h"

namespace wharf {

/// The position of one attempt, from claiming it to saving the next.
class IncrementalRun {
 public:
  /// Follows `Sink::Open`. Throws `PositionMoved` if the position is newer than the source, unless
  /// that was so for it before, as `moved_at` says. Refuses a target that it does not fit.
  IncrementalRun(const Source& source, const ExportRequest& request, Sink& sink, int64_t& moved_at,
                 IncrementLessons& lessons, Progress& progress);

  /// For a task, which claims nothing and goes by the driver's `StartingPoint`.
  IncrementalRun(const Source& source, const ExportRequest& request, Sink& sink,
                 const std::string& starting_point, IncrementLessons& lessons, Progress& progress);

  std::string StartingPoint() const { return has_position_ ? position_.ToText() : ""; }
  /// `target_key` is the primary key of an existing table.
  Increment& Begin(const Mapping& mapping, std::span<const std::string> target_key);
  /// Between `Load::Finish` and `Load::Commit`. Returns what the report says of the position.
  PositionReport Save(const Outcome& outcome, std::vector<std::string>& notes);

 private:
  void Load(const std::string& text, int64_t& moved_at);
  void RequireFit(const std::string& target);
  /// Whether the target has the rows of the witness. Notes any that lie ahead of the position.
  bool HasWitness();
  void FindRowsAhead();
  /// Those from `step` past `value` on.
  Census RowsPast(const Mark& value, Int128 step) const;
  /// Throws if the rows just staged have reached those that lay ahead.
  void RefuseOverlap(const Position& next);

  PositionStore& store_;
  std::string name_;
  Position position_;
  bool has_position_ = false;
  /// Rows that something else has put into the target, from `step_` past the position on.
  uint64_t rows_ahead_ = 0;
  Int128 step_ = 0;
  IncrementSetting setting_;
  std::vector<std::string> notes_;
  std::unique_ptr<Increment> increment_;
};

/// Throws for a target that keeps none.
PositionStore& PositionsOf(Sink& sink);

/// Between `Load::Finish` and `Load::Commit`. Rows that replace a target's own are not those that
/// its positions describe, and going on from one could double them.
void VoidPositions(Sink& sink, const ExportRequest& request);

}  // namespace wharf
