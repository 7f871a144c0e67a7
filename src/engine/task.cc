#include "engine/task.h"

#include "base/cancel.h"
#include "engine/planner.h"
#include "engine/task_source.h"

namespace wharf {
namespace {

class Task {
 public:
  Task(std::string_view assignment, size_t cores, Progress& progress,
       const std::function<void(std::string_view)>& send)
      : progress_(progress), send_(send) {
    Unpack(assignment, assignment_);
    Unpack(assignment_.briefing, briefing_);
    request_ = briefing_.request.Adopt();
    // The driver holds the locks.
    request_.dry_run = true;
    if (request_.threads == 0) request_.threads = cores;
    for (const Share::File& file : assignment_.share.share.files)
      request_.only_files.insert(file.name);
  }

  void Run(const Connectors& connectors) {
    try {
      PlanAndStage(connectors);
    } catch (...) {
      ThrowIfStopRequested();
      last_.failure = Failure::Current();
      if (last_.failure->code == Code::kUnavailable) throw;
    }
    send_(Pack(last_));
  }

 private:
  std::unique_ptr<Source> OpenOwnFiles(const Connectors& connectors) const {
    try {
      std::unique_ptr<Source> source = connectors.open_source(request_);
      if (briefing_.lessons.knows_structure) source->SurveyStructure();
      return source;
    } catch (const Error& error) {
      if (error.code() != Code::kNotFound) throw;
      throw Error(error).Hint("every worker must see the source under the same path or URL");
    }
  }

  void PlanAndStage(const Connectors& connectors) {
    Lessons& lessons = briefing_.lessons;
    const std::unique_ptr<Sink> sink = connectors.make_sink(request_);
    const std::unique_ptr<Source> own_files = OpenOwnFiles(connectors);
    const std::unique_ptr<Source> whole = AsTheDriverSees(*own_files, briefing_);
    const FilteredSource source(*whole, request_, !sink->HasSql(), progress_);
    Resources resources = Resources::For(request_, source.schema().size());
    resources.batch_bytes = briefing_.batch_bytes;

    Planner planner(source, *sink, request_, resources, lessons, progress_);
    std::optional<IncrementalRun> incremental;
    Increment* increment = nullptr;
    if (request_.IsIncremental()) {
      increment = &planner.Begin(incremental.emplace(
          source, request_, *sink, briefing_.starting_point, lessons.increment, progress_));
    }
    Plan plan;
    LoadSpec spec = planner.Resolve(plan);
    if (SignatureOf(plan) != briefing_.plan) {
      throw Error(Code::kIo, "a worker finds other columns in {} than the plan has", plan.target)
          .Hint("every worker must see the target under the same path or URL");
    }
    // The old rows, and the choice of a method, are the driver's business.
    spec.overlap = nullptr;
    spec.method_failed = true;
    sink->Prepare(spec);
    plan.method.wants_row_ids = briefing_.wants_row_ids;

    Tally* tally = nullptr;
    Rejects rejects(request_,
                    [&](const InvalidRows& rows) { Relay(std::exchange(*tally, {}), rows); });
    Transfer transfer = {planner.rows(), planner.survey(),
                         plan,           request_,
                         resources,      rejects,
                         progress_,      lessons.refused_values,
                         increment,      std::vector{assignment_.share}};
    tally = &transfer.tally;
    Stage(transfer, *sink->BeginShare(briefing_.invitation, assignment_.number));
  }

  void Stage(Transfer& transfer, Load& load) {
    transfer.StageRows(load);
    last_.staged = load.Finish(nullptr).staged;
    if (transfer.increment != nullptr) last_.increment = transfer.increment->Summarize();
    last_.tally = transfer.tally;
    last_.new_refusals = std::move(transfer.new_refusals);
    ThrowIfStopRequested();
    load.Commit();
  }

  void Relay(const Tally& tally, const InvalidRows& rows) const {
    send_(Pack(TaskNews{tally, rows.rejected, rows.nulled, rows.first.transform(Failure::Of),
                        std::string(rows.log.view())}));
  }

  Progress& progress_;
  const std::function<void(std::string_view)>& send_;
  Assignment assignment_;
  Briefing briefing_;
  ExportRequest request_;
  TaskNews last_ = {.is_last = true};
};

}  // namespace

void RunTask(std::string_view assignment, size_t cores, const Connectors& connectors,
             Progress& progress, const std::function<void(std::string_view)>& send) {
  Task(assignment, cores, progress, send).Run(connectors);
}

}  // namespace wharf
