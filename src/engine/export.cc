#include "engine/export.h"

#include <chrono>
#include <filesystem>

#include "base/cancel.h"
#include "engine/options.h"
#include "engine/transfer.h"

namespace wharf {
namespace {

/// What earlier attempts at the same request have shown. Each flag is set at most once, which
/// bounds the attempts.
struct Lessons {
  bool survey_all = false;
  bool keep_nanos = false;
  bool careful = false;
  bool one_thread = false;
};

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

/// One try at an export, from opening the target to committing.
class Attempt {
 public:
  Attempt(const ExportRequest& request, const Source& source, std::unique_ptr<Sink> sink,
          Progress& progress, Report& report)
      : request_(request),
        source_(source),
        sink_(std::move(sink)),
        resources_(Resources::For(request)),
        progress_(progress),
        report_(report) {}

  /// Returns false if it learned something, and another attempt should follow.
  bool Run(Lessons& lessons) {
    RefuseOverlap(source_, *sink_, request_);
    Mapping mapping = Mapping::Select(source_, request_);
    const auto existing = sink_->Open(source_.BaseName());
    if (existing) mapping.MatchTo(*existing, sink_->Name(), request_.ignore_extra_columns);
    Survey survey(source_, mapping, request_);
    lessons.survey_all ? survey.ReadAll(resources_, progress_)
                       : survey.ReadSample(resources_, progress_);
    const Plan& plan = report_.plan.emplace(MakePlan(mapping, survey, !existing, lessons));

    Rejects rejects(request_);
    Transfer transfer = {source_, survey, plan, request_, rejects, progress_};
    try {
      if (Deliver(transfer, lessons)) return true;
    } catch (...) {
      Count(transfer);
      throw;
    }
    rejects.Discard();
    return false;
  }

 private:
  Plan MakePlan(const Mapping& mapping, const Survey& survey, bool creates,
                const Lessons& lessons) {
    Plan plan = {.target = sink_->Name(),
                 .mode = request_.mode,
                 .creates = creates,
                 .columns = PlanColumns(source_, mapping, survey, sink_.get(), request_,
                                        lessons.keep_nanos)};
    LoadSpec spec = {.source_bytes = source_.Bytes(),
                     .threads = lessons.one_thread ? 1 : resources_.threads,
                     .buffer_bytes = resources_.sink_bytes,
                     .careful = lessons.careful};
    for (const ColumnPlan& column : plan.columns) spec.columns.push_back(column.target);
    plan.method = sink_->Prepare(spec);
    return plan;
  }

  bool Deliver(Transfer& transfer, Lessons& lessons) {
    try {
      StageAndCommit(transfer);
      return true;
    } catch (const WrongGuess& guess) {
      if (!std::exchange(
              guess.about == WrongGuess::About::kText ? lessons.survey_all : lessons.keep_nanos,
              true))
        return false;
      throw Error(Code::kIo, "the source changed while it was being read");
    } catch (const RowRefused& refused) {
      if (request_.on_invalid == OnInvalid::kAbort && refused.row()) Locate(refused, transfer);
      if (!std::exchange(lessons.careful, true)) return false;
      throw;
    } catch (const MethodUnavailable&) {
      if (!std::exchange(lessons.one_thread, true)) return false;
      throw;
    }
  }

  void StageAndCommit(Transfer& transfer) {
    const std::unique_ptr<Load> load =
        request_.dry_run ? std::make_unique<Rehearsal>() : sink_->Begin();
    transfer.Run(resources_, *load);
    progress_.phase = Progress::Phase::kFinishing;
    const Receipt receipt = load->Finish();
    transfer.rejects.Finish(transfer.read);
    ThrowIfStopRequested();
    load->Commit();

    Count(transfer);
    report_.rows.written = std::exchange(report_.rows.skipped, receipt.skipped) - receipt.skipped;
    report_.nulled_rows = transfer.rejects.nulled();
    report_.cut_times = transfer.cut_times;
    report_.notes.append_range(receipt.notes);
    if (transfer.blank_rows > 0)
      report_.notes.push_back("passed over " + Counted(transfer.blank_rows, "blank row"));
  }

  /// Reads up to the refused row once more, and throws the error that names its place. That spares
  /// every run that succeeds from remembering where each row came from.
  void Locate(const RowRefused& refused, Transfer& transfer) {
    sink_.reset();
    transfer.read = 0;
    Rehearsal rehearsal(&refused);
    transfer.Run(resources_, rehearsal);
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
  const Source& source_;
  std::unique_ptr<Sink> sink_;
  Resources resources_;
  Progress& progress_;
  Report& report_;
};

}  // namespace

Report RunExport(const ExportRequest& request, const Connectors& connectors, Progress& progress) {
  const auto start = std::chrono::steady_clock::now();
  Report report = {.dry_run = request.dry_run};
  try {
    CheckRequest(request);
    std::unique_ptr<Sink> sink = connectors.make_sink(request);
    const std::unique_ptr<Source> source = connectors.open_source(request);
    report.notes = source->Notes();
    progress.total_bytes = source->Bytes().value_or(0);
    Lessons lessons;
    while (
        !Attempt(request, *source, std::exchange(sink, nullptr), progress, report).Run(lessons)) {
      sink = connectors.make_sink(request);
    }
  } catch (...) {
    report.error = CurrentError();
    // A library may have turned the stop request into a failure of its own.
    if (StopRequested() && report.error->code() != Code::kOutcomeUnknown)
      report.error = Error(Code::kCancelled, "interrupted");
  }
  report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return report;
}

}  // namespace wharf
