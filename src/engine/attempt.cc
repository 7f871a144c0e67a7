#include "engine/attempt.h"

#include <algorithm>
#include <filesystem>

#include "base/cancel.h"
#include "base/strings.h"
#include "engine/incremental_run.h"
#include "engine/scope.h"
#include "engine/transfer.h"
#include "engine/type_profile.h"
#include "types/names.h"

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

/// Headerless text matches a table by position, so the table's names may stand for its columns.
ExportRequest WithTargetsNames(const Source& source, const ExistingTarget& target,
                               ExportRequest request) {
  if (source.HasNames() || !request.columns.empty() || !request.renames.empty()) return request;
  NameIndex names;
  for (const TargetColumn& column : target.columns) {
    if (!column.generated) names.Add(column.name);
  }
  const auto translate = [&](std::string& name) {
    const size_t position = names.Find(name).value_or(SIZE_MAX);
    if (position < source.schema().size() && !NameIndex(source.schema()).Find(name))
      name = source.schema()[position].name;
  };
  std::ranges::for_each(request.key, translate);
  std::ranges::for_each(request.required, translate);
  std::ranges::for_each(request.types, translate, &ColumnSetting::column);
  translate(request.order_by);
  return request;
}

/// The source's primary key stands in where rows are matched and the target has none, and goes with
/// a table that is one of many.
ExportRequest WithSourcesKey(const Source& source, const std::optional<ExistingTarget>& target,
                             ExportRequest request) {
  const std::vector<std::string>& key = source.provenance().primary_key;
  const auto has = [](const std::vector<std::string>& names, const std::string& name) {
    return std::ranges::contains(names, FoldCase(name), FoldCase);
  };
  // Appending a row again whenever it changes keeps its history, in which keys repeat.
  const bool keeps_history = !request.track.empty() && !has(key, request.track);
  const bool wants_key = request.MatchesByKey()
                             ? !target || target->primary_key.empty()
                             : !target && !request.tables.empty() && !keeps_history;
  const bool is_exported =
      request.columns.empty() || std::ranges::all_of(key, std::bind_front(has, request.columns));
  if (request.key.empty() && wants_key && is_exported) request.key = key;
  return request;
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
        resources_(Resources::For(request, source.schema().size())),
        lessons_(lessons),
        progress_(progress),
        report_(report) {}

  bool Run() {
    RefuseOverlap(source_, *sink_, request_);
    const std::optional<ExistingTarget> existing = sink_->Open(source_.BaseName());
    if (sink_->Name() == source_.provenance().table)
      throw Error(Code::kRefused, "{} is the source, so it cannot be written", sink_->Name());
    const Mapping mapping = MapColumns(existing);
    std::optional<IncrementalRun> incremental;
    if (request_.IsIncremental()) {
      incremental_ = &incremental.emplace(source_, request_, *sink_, lessons_.moved_at,
                                          lessons_.increment, progress_);
      increment_ = &incremental->Begin(mapping, existing.value_or(ExistingTarget()).primary_key);
    }
    const Source& rows = increment_ == nullptr ? source_ : increment_->source();
    Survey survey(rows, mapping, request_);
    lessons_.survey_all ? survey.ReadAll(resources_, progress_)
                        : survey.ReadSample(resources_, progress_);
    const Plan& plan = report_.plan.emplace(MakePlan(mapping, survey, !existing));

    Rejects rejects(request_);
    Transfer transfer = {rows,       survey,  plan,      request_,
                         resources_, rejects, progress_, lessons_.refused_values,
                         increment_};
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
  Mapping MapColumns(const std::optional<ExistingTarget>& existing) {
    ExportRequest named = existing ? WithTargetsNames(source_, *existing, request_) : request_;
    if (sink_->HasSql()) named = WithSourcesKey(source_, existing, std::move(named));
    sink_->ExpectKey(named.key.size());
    Mapping mapping = Mapping::Select(source_, named);
    if (existing) mapping.MatchTo(*existing, sink_->Name(), named);
    return mapping;
  }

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
    if (increment_ != nullptr) increment_->Prepare(plan, spec);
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
    transfer.StageRows(*load);
    if (increment_ != nullptr && !increment_->Confirm()) {
      // They are known by their places among the rows that were chosen.
      lessons_.refused_values.clear();
      return false;
    }
    progress_.phase = Progress::Phase::kFinishing;
    const Receipt receipt = load->Finish([&](Load& keys) {
      sends_changes_only_ ? increment_->StageRemovals(keys) : transfer.StageKeys(keys);
    });
    transfer.Reject(receipt.refused);
    if (!transfer.new_refusals.empty()) {
      lessons_.refused_values.merge(transfer.new_refusals);
      return false;
    }
    transfer.rejects.Finish(transfer.read - transfer.skipped);
    const RowCounts rows = CountDelivered(transfer, receipt);
    std::vector<std::string> notes = receipt.notes;
    std::optional<PositionReport> position;
    if (incremental_ != nullptr)
      position = incremental_->Save({receipt, rows.written, rows.rejected}, notes);
    ThrowIfStopRequested();
    if (!request_.dry_run) {
      VoidPositions(*sink_, request_);
      load->Commit();
    }
    if (!request_.dry_run && increment_ != nullptr) increment_->Committed();

    Count(transfer);
    report_.rows = rows;
    report_.position = std::move(position);
    if (request_.delete_missing) report_.removed = receipt.removed;
    report_.nulled_rows = transfer.rejects.nulled();
    report_.cut_times = transfer.cut_times;
    report_.notes.append_range(notes);
    if (transfer.blank_rows > 0)
      report_.notes.push_back("passed over " + Counted(transfer.blank_rows, "blank row"));
    return true;
  }

  RowCounts CountDelivered(const Transfer& transfer, const Receipt& receipt) const {
    RowCounts rows = {.read = transfer.read,
                      .unchanged = receipt.unchanged,
                      .deleted = receipt.deleted,
                      .rejected = transfer.rejects.rejected(),
                      .skipped = receipt.skipped + transfer.skipped};
    if (increment_ != nullptr)
      (increment_->PassesOverUnchanged() ? rows.unchanged : rows.skipped) += transfer.passed_over;
    rows.written = rows.read - rows.rejected - rows.unchanged - rows.deleted - rows.skipped;
    return rows;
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
  // Null unless the run is incremental.
  IncrementalRun* incremental_ = nullptr;
  Increment* increment_ = nullptr;
  bool sends_changes_only_ = false;
};

}  // namespace

bool Attempt(const ExportRequest& request, const FilteredSource& source, std::unique_ptr<Sink> sink,
             Lessons& lessons, Progress& progress, Report& report) {
  return Runner(request, source, std::move(sink), lessons, progress, report).Run();
}

}  // namespace wharf
