#pragma once

#include <set>
#include <unordered_set>

#include "engine/pipeline.h"
#include "engine/plan.h"
#include "engine/position.h"

namespace wharf {

/// What earlier attempts have shown about an increment. It holds for one source and one position.
struct IncrementLessons {
  /// Rows that equal one that was sent, and are more than were sent of it.
  std::unordered_set<RowId> further_copies;
  /// Tracking values whose one row was edited.
  std::set<Mark> edited;
  /// The lowest value of a late row. Later rows of its key must go with it, or it would replace
  /// them.
  std::optional<Mark> resend_from;
  /// Keys that several rows have, which are then all sent.
  std::unordered_set<uint64_t> repeated_keys;
  /// Why every row must be compared; empty if the record will do.
  std::string stale_record;
};

/// What an increment works with. It must outlive the increment.
struct IncrementSetting {
  const Source& source;
  const ExportRequest& request;
  /// Empty on a first run.
  const Position& position;
  PositionStore& store;
  /// Tells this export from all others of the machine.
  std::string identity;
  IncrementLessons& lessons;
  Progress& progress;
  bool is_task = false;
};

/// How the rows of an attempt have fared.
struct Outcome {
  const Receipt& receipt;
  uint64_t written;
  uint64_t rejected;
};

/// Chooses the rows of an incremental export, for one attempt. The engine calls these in order.
class Increment {
 public:
  virtual ~Increment() = default;

  /// The source, less what need not be read.
  virtual const Source& source() const = 0;
  /// The plan outlives the increment's use.
  virtual void Prepare(const Plan& plan, LoadSpec& spec) = 0;

  /// Marks the fields that `Sift` reads, beyond those of the plan.
  virtual void Want(std::vector<bool>& wanted) const = 0;
  /// Leaves the rows to deliver, the same in every pass. Thread-safe. The delivery is run in the
  /// pass that stages them.
  virtual Delivery Sift(Batch& batch) = 0;
  /// Whether the rows that it leaves out count as unchanged, not as skipped.
  virtual bool PassesOverUnchanged() const = 0;

  /// In a task, where nothing else follows: what the deliveries of `Sift` have shown.
  virtual std::string Summarize() { return ""; }
  /// In its driver: stands for those deliveries. In source order.
  virtual void Absorb(const std::string& /*summary*/) {}
  /// Once all is staged. False if it has learned that the choice was wrong.
  virtual bool Confirm() = 0;
  /// For `LoadSpec::expected_unchanged`.
  virtual void StageRemovals(Load& /*keys*/) {}
  /// A row of a sifted batch that the target refused.
  virtual void NoteRefused(const Batch& /*batch*/, uint32_t /*row*/) {}

  /// The position to save, but for where and when.
  virtual Position Conclude(const Outcome& outcome, std::vector<std::string>& notes) = 0;
  virtual void Committed() {}
};

}  // namespace wharf
