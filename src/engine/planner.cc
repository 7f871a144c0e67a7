#include "engine/planner.h"

#include <algorithm>

#include "engine/scope.h"
#include "engine/type_profile.h"
#include "types/names.h"

namespace wharf {
namespace {

/// Headerless text matches a table by position, so the table's names may stand for its columns.
ExportRequest WithTargetsNames(const Source& source, const ExistingTarget& target,
                               ExportRequest request) {
  if ((source.HasNames() && !request.by_position) || !request.columns.empty() ||
      !request.renames.empty())
    return request;
  NameIndex names;
  for (const TargetColumn& column : target.columns) {
    if (!column.generated) names.Add(column.name);
  }
  const size_t flag = request.delete_flag.empty()
                          ? SIZE_MAX
                          : NameIndex(source.schema()).Find(request.delete_flag).value_or(SIZE_MAX);
  const auto translate = [&](std::string& name) {
    size_t position = names.Find(name).value_or(SIZE_MAX);
    // The flag goes into no column of the table.
    if (position != SIZE_MAX && position >= flag) ++position;
    if (position < source.schema().size() &&
        (request.by_position || !NameIndex(source.schema()).Find(name)))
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

}  // namespace

Planner::Planner(const FilteredSource& source, Sink& sink, const ExportRequest& request,
                 const Resources& resources, const Lessons& lessons, Progress& progress)
    : source_(source),
      sink_(sink),
      request_(request),
      resources_(resources),
      lessons_(lessons),
      progress_(progress),
      existing_(sink.Open(source.BaseName())) {
  if (sink.Name() == source.provenance().table)
    throw Error(Code::kRefused, "{} is the source, so it cannot be written", sink.Name());
  ExportRequest named = existing_ ? WithTargetsNames(source, *existing_, request) : request;
  if (sink.HasSql()) named = WithSourcesKey(source, existing_, std::move(named));
  sink.ExpectKey(named.key.size());
  mapping_ = Mapping::Select(source, named);
  if (existing_) mapping_.MatchTo(*existing_, sink.Name(), named);
}

Increment& Planner::Begin(IncrementalRun& run) {
  increment_ = &run.Begin(mapping_, existing_.value_or(ExistingTarget()).primary_key);
  return *increment_;
}

LoadSpec Planner::Resolve(Plan& plan) {
  survey_ = std::make_unique<Survey>(rows(), mapping_, request_);
  lessons_.survey_all ? survey_->ReadAll(resources_, progress_)
                      : survey_->ReadSample(resources_, progress_);
  survey_->WeighTheRest(source_.Unfiltered(), resources_, progress_);
  plan = {
      .target = sink_.Name(),
      .mode = request_.mode,
      .creates = !existing_,
      .columns = PlanColumns(source_, mapping_, *survey_, &sink_, request_, lessons_.keep_nanos),
      .error_column = PlanErrorColumn(mapping_, sink_, request_)};
  ApplyTypeProfile(mapping_, &sink_, request_, plan.columns);

  LoadSpec spec = DescribeColumns(plan, mapping_);
  DescribeScope(source_, plan, sink_, request_, spec);
  spec.source_bytes = source_.Bytes();
  constexpr size_t kUsualFieldBytes = 10;
  spec.expected_rows = source_.RowCount().value_or(spec.source_bytes.value_or(0) /
                                                   (kUsualFieldBytes * source_.schema().size()));
  spec.threads = lessons_.one_thread ? 1 : resources_.threads;
  spec.method_failed = lessons_.one_thread;
  spec.buffer_bytes = resources_.sink_bytes;
  spec.careful = lessons_.careful;
  spec.on_cluster = !request_.cluster.empty();
  if (increment_ != nullptr) increment_->Prepare(plan, spec);
  return spec;
}

}  // namespace wharf
