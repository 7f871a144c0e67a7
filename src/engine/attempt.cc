#include "engine/attempt.h"

#include <algorithm>
#include <filesystem>

#include "base/cancel.h"
#include "base/strings.h"
#include "engine/incremental_run.h"
#include "engine/planner.h"
#include "engine/transfer.h"

namespace wharf {
namespace {

void RefuseOverlap(const Source& source, const Sink& sink, const ExportRequest& request) {
  const std::string target = sink.LocalPath();
  for (const std::string& path : {target, request.rejects}) {
    if (!path.empty() && source.Covers(path)) {
      throw Error(Code::kRefused, "{} is part of the source, so it cannot be written", path)
          .Hint("write to a place outside the source");
    }
  }
  const auto resolved = [](const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path));
  };
  if (!target.empty() && !request.rejects.empty() &&
      resolved(target) == resolved(request.rejects)) {
    throw Error(Code::kUsage, "--rejects cannot be the target itself");
  }
}

/// Sets a lesson, and says whether it is new.
bool Learn(bool& lesson) { return !std::exchange(lesson, true); }

class Runner {
 public:
  Runner(const ExportRequest& request, const FilteredSource& source, std::unique_ptr<Sink> sink,
         Lessons& lessons, Driver* driver, Progress& progress, Report& report)
      : request_(request),
        source_(source),
        sink_(std::move(sink)),
        resources_(Resources::For(request, source.schema().size())),
        lessons_(lessons),
        driver_(driver),
        progress_(progress),
        report_(report) {}

  bool Run() {
    RefuseOverlap(source_, *sink_, request_);
    Planner planner(source_, *sink_, request_, resources_, lessons_, progress_);
    std::optional<IncrementalRun> incremental;
    if (request_.IsIncremental()) {
      incremental_ = &incremental.emplace(source_, request_, *sink_, lessons_.moved_at,
                                          lessons_.increment, progress_);
      increment_ = &planner.Begin(*incremental);
    }
    const Plan& plan = report_.plan.emplace(MakePlan(planner));
    Rejects rejects(request_);
    Transfer transfer = {planner.rows(), planner.survey(), plan,      request_,
                         resources_,     rejects,          progress_, lessons_.refused_values,
                         increment_};
    if (driver_ != nullptr) driver_->Divide(transfer);
    try {
      if (Deliver(transfer)) return true;
    } catch (const SchemaOutgrown&) {
      rejects.Discard();
      throw;
    } catch (const PositionMoved&) {
      rejects.Discard();
      throw;
    } catch (...) {
      Count(transfer);
      throw;
    }
    rejects.Discard();
    return false;
  }

 private:
  Plan MakePlan(Planner& planner) {
    Plan plan;
    const LoadSpec spec = planner.Resolve(plan);
    sends_changes_only_ = spec.expected_unchanged != nullptr;
    plan.method = sink_->Prepare(spec);
    // What an earlier attempt may have left, such as added columns, is still there.
    if (plan.method.caveat.empty() && report_.plan)
      plan.method.caveat = report_.plan->method.caveat;
    return plan;
  }

  bool Deliver(Transfer& transfer) {
    try {
      return StageAndCommit(transfer);
    } catch (const WrongGuess& guess) {
      if (Learn(guess.about == WrongGuess::About::kText ? lessons_.survey_all
                                                        : lessons_.keep_nanos))
        return false;
      throw Error(Code::kIo, "the source changed while it was being read");
    } catch (const RowRefused& refused) {
      // Where the last row of a key wins, a refused one may only have repeated a key.
      const bool is_final = request_.on_invalid == OnInvalid::kAbort &&
                            (lessons_.careful || !request_.KeepsLastOfKey());
      if (is_final && refused.row()) Locate(refused, transfer);
      if (Learn(lessons_.careful)) return false;
      throw;
    } catch (const RecordStale& stale) {
      lessons_.increment = {.stale_record = stale.what()};
      lessons_.refused_values.clear();
      return false;
    } catch (const MethodUnavailable&) {
      if (Learn(lessons_.one_thread)) return false;
      throw;
    }
  }

  bool StageAndCommit(Transfer& transfer) {
    const bool rehearses = request_.dry_run && !transfer.plan.method.counts_in_target;
    const std::unique_ptr<Load> load = rehearses ? std::make_unique<Rehearsal>() : sink_->Begin();
    const bool is_shared = driver_ != nullptr && !request_.dry_run;
    if (is_shared) {
      driver_->StageRows(transfer, *sink_, *load, lessons_, incremental_);
    } else {
      transfer.StageRows(*load);
    }
    if (increment_ != nullptr && !increment_->Confirm()) {
      // They are known by their places among the rows that were chosen.
      lessons_.refused_values.clear();
      return false;
    }
    if (is_shared) driver_->Release();
    progress_.phase = Progress::Phase::kFinishing;
    const Receipt receipt = load->Finish([&](Load& keys) {
      sends_changes_only_ ? increment_->StageRemovals(keys) : transfer.StageKeys(keys);
    });
    transfer.Reject(receipt.refused);
    if (!transfer.new_refusals.empty()) {
      lessons_.refused_values.merge(transfer.new_refusals);
      return false;
    }
    transfer.rejects.Finish(transfer.tally.read - transfer.tally.skipped);
    const RowCounts rows = CountDelivered(transfer, receipt);
    std::vector<std::string> notes = receipt.notes;
    std::optional<PositionReport> position;
    if (incremental_ != nullptr)
      position = incremental_->Save({receipt, rows.written, rows.rejected}, notes);
    ThrowIfStopRequested();
    if (!request_.dry_run) {
      VoidPositions(*sink_, request_);
      if (progress_.before_commit) progress_.before_commit();
      load->Commit();
    }
    if (!request_.dry_run && increment_ != nullptr) increment_->Committed();

    Count(transfer);
    report_.rows = rows;
    report_.position = std::move(position);
    if (request_.delete_missing) report_.removed = receipt.removed;
    report_.nulled_rows = transfer.rejects.nulled();
    report_.cut_times = transfer.tally.cut_times;
    if (driver_ != nullptr) report_.notes.push_back(driver_->Describe(transfer));
    report_.notes.append_range(notes);
    if (transfer.tally.blank_rows > 0)
      report_.notes.push_back("passed over " + Counted(transfer.tally.blank_rows, "blank row"));
    return true;
  }

  RowCounts CountDelivered(const Transfer& transfer, const Receipt& receipt) const {
    RowCounts rows = {.read = transfer.tally.read,
                      .unchanged = receipt.unchanged,
                      .deleted = receipt.deleted,
                      .rejected = transfer.rejects.rejected(),
                      .skipped = receipt.skipped + transfer.tally.skipped};
    if (increment_ != nullptr)
      (increment_->PassesOverUnchanged() ? rows.unchanged : rows.skipped) +=
          transfer.tally.passed_over;
    rows.written = rows.read - rows.rejected - rows.unchanged - rows.deleted - rows.skipped;
    return rows;
  }

  /// Reads up to the refused row once more, and throws the error that names its place. That spares
  /// every run that succeeds from remembering where each row came from.
  void Locate(const RowRefused& refused, Transfer& transfer) {
    sink_.reset();
    transfer.tally.read = 0;
    Rehearsal rehearsal(&refused);
    transfer.StageRows(rehearsal);
    throw Error(refused);
  }

  /// Counts as if nothing had been written.
  void Count(const Transfer& transfer) {
    const uint64_t rejected = transfer.rejects.rejected();
    report_.rows = {.read = transfer.tally.read,
                    .rejected = rejected,
                    .skipped = transfer.tally.read - rejected};
    report_.rejects_file = transfer.rejects.path();
  }

  const ExportRequest& request_;
  const FilteredSource& source_;
  std::unique_ptr<Sink> sink_;
  Resources resources_;
  Lessons& lessons_;
  Driver* driver_;
  Progress& progress_;
  Report& report_;
  // Null unless the run is incremental.
  IncrementalRun* incremental_ = nullptr;
  Increment* increment_ = nullptr;
  bool sends_changes_only_ = false;
};

}  // namespace

bool Attempt(const ExportRequest& request, const FilteredSource& source, std::unique_ptr<Sink> sink,
             Lessons& lessons, Driver* driver, Progress& progress, Report& report) {
  return Runner(request, source, std::move(sink), lessons, driver, progress, report).Run();
}

}  // namespace wharf
