#pragma once

#include <map>

#include "engine/batch_converter.h"
#include "engine/increment.h"
#include "engine/pipeline.h"
#include "engine/plan.h"
#include "engine/progress.h"
#include "engine/rejects.h"

namespace wharf {

/// Thrown when a batch shows that the plan guessed wrong.
struct WrongGuess : std::exception {
  enum class About : uint8_t { kText, kNanos };
  About about;

  explicit WrongGuess(About what) : about(what) {}
};

/// What a pass has read so far.
struct Tally {
  uint64_t read = 0;
  /// Among those, the rows that a filter left out.
  uint64_t skipped = 0;
  /// And those that the increment did.
  uint64_t passed_over = 0;
  uint64_t blank_rows = 0;
  uint64_t cut_times = 0;

  void operator+=(const Tally& more);
};

/// A share of the source, and the ids of its rows.
struct NumberedShare {
  Share share;
  IdRange ids;
};

/// The passes of one attempt over its source.
struct Transfer {
  const Source& source;
  const Survey& survey;
  const Plan& plan;
  const ExportRequest& request;
  const Resources& resources;
  Rejects& rejects;
  Progress& progress;
  /// To be made NULL.
  const RefusedValues& known_refusals;
  /// Null where all rows are delivered.
  Increment* increment = nullptr;

  /// On a cluster: the rows that its passes cover.
  std::optional<std::vector<NumberedShare>> shares;

  Tally tally;
  /// Values that the server refused and that NULL could replace, which takes another attempt.
  RefusedValues new_refusals;

  /// Sets `shares`, of about `bytes` each. False if the source cannot be divided.
  bool Divide(uint64_t bytes);
  /// Takes every row through the plan and stages it. The load may report refused rows to this
  /// object until it is finished.
  void StageRows(Load& load);
  /// Has the contract of `KeyFeed`. A key that cannot be read ends the run.
  void StageKeys(Load& keys) const;
  /// Finds rows that were refused by their ids, and applies the policy to them.
  void Reject(const std::map<RowId, Refusal>& refused);
};

/// A load that stores nothing, for a dry run. Given a row that a server refused in an earlier pass,
/// it refuses the same one, which tells the engine where in the source that row is.
class Rehearsal : public Load {
 public:
  explicit Rehearsal(const RowRefused* refused = nullptr) : refused_(refused) {}

  std::unique_ptr<Part> Encode(std::span<const Column> columns) const override;
  void Stage(std::shared_ptr<const Part> part, RefusalHandler on_refusal) override;
  Receipt Finish(const KeyFeed& /*feed_keys*/) override { return {}; }
  void Commit() override {}

 private:
  const RowRefused* refused_;
  uint64_t staged_ = 0;
};

}  // namespace wharf
