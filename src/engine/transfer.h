#pragma once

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

/// One pass that takes every row of the source through the plan and stages it.
struct Transfer {
  const Source& source;
  const Survey& survey;
  const Plan& plan;
  const ExportRequest& request;
  Rejects& rejects;
  Progress& progress;

  // So far.
  uint64_t read = 0;
  uint64_t blank_rows = 0;
  uint64_t cut_times = 0;

  /// The load may report refused rows to this object until it is finished.
  void Run(const Resources& resources, Load& load);
};

/// A load that stores nothing, for a dry run. Given a row that a server refused in an earlier pass,
/// it refuses the same one, which tells the engine where in the source that row is.
class Rehearsal : public Load {
 public:
  explicit Rehearsal(const RowRefused* refused = nullptr) : refused_(refused) {}

  std::unique_ptr<Part> Encode(std::span<const Column> columns) const override;
  void Stage(std::shared_ptr<const Part> part, RefusalHandler on_refusal) override;
  Receipt Finish() override { return {}; }
  void Commit() override {}

 private:
  const RowRefused* refused_;
  uint64_t staged_ = 0;
};

}  // namespace wharf
