#include "engine/attempt.h"

#include <filesystem>

#include "base/cancel.h"
#include "engine/scope.h"
#include "engine/transfer.h"
#include "engine/type_profile.h"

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
         Lessons& lessons, Progress& progress, Report& report)
      : request_(request),
        source_(source),
        sink_(std::move(sink)),
        resources_(Resources::For(request)),
        lessons_(lessons),
        progress_(progress),
        report_(report) {}

  bool Run() {
    RefuseOverlap(source_, *sink_, request_);
    Mapping mapping = Mapping::Select(source_, request_);
    const std::optional<ExistingTarget> existing = sink_->Open(source_.BaseName());
    if (existing) mapping.MatchTo(*existing, sink_->Name(), request_);
    Survey survey(source_, mapping, request_);
    lessons_.survey_all ? survey.ReadAll(resources_, progress_)
                        : survey.ReadSample(resources_, progress_);
    const Plan& plan = report_.plan.emplace(MakePlan(mapping, survey, !existing));

    Rejects rejects(request_);
    Transfer transfer = {source_,    survey,  plan,      request_,
                         resources_, rejects, progress_, lessons_.refused_values};
    try {
      if (Deliver(transfer)) return true;
    } catch (const SchemaOutgrown&) {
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
  Plan MakePlan(const Mapping& mapping, const Survey& survey, bool creates) {
    Plan plan = {.target = sink_->Name(),
                 .mode = request_.mode,
                 .creates = creates,
                 .columns = PlanColumns(source_, mapping, survey, sink_.get(), request_,
                                        lessons_.keep_nanos),
                 .error_column = PlanErrorColumn(mapping, *sink_, request_)};
    ApplyTypeProfile(mapping, sink_.get(), request_, plan.columns);
    LoadSpec spec = DescribeColumns(plan, mapping);
    DescribeScope(source_, plan, *sink_, request_, spec);
    spec.source_bytes = source_.Bytes();
    constexpr size_t kUsualFieldBytes = 10;
    spec.expected_rows = source_.RowCount().value_or(spec.source_bytes.value_or(0) /
                                                     (kUsualFieldBytes * source_.schema().size()));
    spec.threads = lessons_.one_thread ? 1 : resources_.threads;
    spec.method_failed = lessons_.one_thread;
    spec.buffer_bytes = resources_.sink_bytes;
    spec.careful = lessons_.careful;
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
    } catch (const MethodUnavailable&) {
      if (Learn(lessons_.one_thread)) return false;
      throw;
    }
  }

  bool StageAndCommit(Transfer& transfer) {
    const bool rehearses = request_.dry_run && !transfer.plan.method.counts_in_target;
    const std::unique_ptr<Load> load = rehearses ? std::make_unique<Rehearsal>() : sink_->Begin();
    transfer.StageRows(*load);
    progress_.phase = Progress::Phase::kFinishing;
    const Receipt receipt = load->Finish([&](Load& keys) { transfer.StageKeys(keys); });
    transfer.Reject(receipt.refused);
    if (!transfer.new_refusals.empty()) {
      lessons_.refused_values.merge(transfer.new_refusals);
      return false;
    }
    transfer.rejects.Finish(transfer.read - transfer.skipped);
    ThrowIfStopRequested();
    if (!request_.dry_run) load->Commit();

    Count(transfer);
    RowCounts& rows = report_.rows;
    rows.unchanged = receipt.unchanged;
    rows.deleted = receipt.deleted;
    rows.skipped = receipt.skipped + transfer.skipped;
    rows.written = rows.read - rows.rejected - rows.unchanged - rows.deleted - rows.skipped;
    if (request_.delete_missing) report_.removed = receipt.removed;
    report_.nulled_rows = transfer.rejects.nulled();
    report_.cut_times = transfer.cut_times;
    report_.notes.append_range(receipt.notes);
    if (transfer.blank_rows > 0)
      report_.notes.push_back("passed over " + Counted(transfer.blank_rows, "blank row"));
    return true;
  }

  /// Reads up to the refused row once more, and throws the error that names its place. That spares
  /// every run that succeeds from remembering where each row came from.
  void Locate(const RowRefused& refused, Transfer& transfer) {
    sink_.reset();
    transfer.read = 0;
    Rehearsal rehearsal(&refused);
    transfer.StageRows(rehearsal);
    throw Error(refused);
  }

  /// Counts as if nothing had been written.
  void Count(const Transfer& transfer) {
    const uint64_t rejected = transfer.rejects.rejected();
    report_.rows = {
        .read = transfer.read, .rejected = rejected, .skipped = transfer.read - rejected};
    report_.rejects_file = transfer.rejects.path();
  }

  const ExportRequest& request_;
  const FilteredSource& source_;
  std::unique_ptr<Sink> sink_;
  Resources resources_;
  Lessons& lessons_;
  Progress& progress_;
  Report& report_;
};

}  // namespace

bool Attempt(const ExportRequest& request, const FilteredSource& source, std::unique_ptr<Sink> sink,
             Lessons& lessons, Progress& progress, Report& report) {
  return Runner(request, source, std::move(sink), lessons, progress, report).Run();
}

}  // namespace wharf
