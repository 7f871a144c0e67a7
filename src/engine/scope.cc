#include "engine/scope.h"

#include <algorithm>
#include <set>

#include "base/strings.h"
#include "engine/batch_converter.h"
#include "engine/row_filter.h"
#include "engine/time_range.h"
#include "types/render.h"

namespace wharf {
namespace {

/// What the options that choose source rows say about the target's.
struct ImpliedScope {
  std::vector<Limit> limits;
  /// Why that is not all that they say; empty if it is.
  std::string gap;
  /// A server would compare the times as text, and so not in the zone of the range.
  bool misreads_offsets = false;

  ImpliedScope(const FilteredSource& source, const Plan& plan, const ExportRequest& request) {
    const auto stored = [&](size_t source_index) -> const ColumnPlan* {
      const auto column = std::ranges::find(plan.columns, source_index, &ColumnPlan::source_index);
      if (column != plan.columns.end() && column->role == MappedColumn::Role::kValue)
        return &*column;
      gap = Quoted(source.schema()[source_index].name) + " is not exported";
      return nullptr;
    };
    const NameIndex names(source.schema());
    for (const auto& [key, value] : request.partition) {
      if (const ColumnPlan* column = names.Find(key).transform(stored).value_or(nullptr))
        AddPartition(*column, value);
    }
    if (const ColumnPlan* column = source.time_column().transform(stored).value_or(nullptr))
      AddRange(*column, TimeRange(request), source.HasTimesWithOffsets());
  }

  void AddPartition(ColumnPlan column, const std::string& value) {
    const FieldType untyped = FieldType::Of(Kind::kUntyped);
    const Batch batch = {
        .columns = {value == "__HIVE_DEFAULT_PARTITION__" ? Column::AllNull(untyped, 1)
                                                          : Column::Repeated(untyped, value, 1)},
        .rows = 1};
    column.source_index = 0;
    const ConvertedBatch converted = ConvertBatch(batch, std::span(&column, 1), false);
    if (converted.rows == 0) {
      gap = fmt::format("{} does not fit the column {}", Quoted(value), Quoted(column.target.name));
    } else {
      limits.push_back({column.target, Limit::Test::kEquals, converted.columns.front()});
    }
  }

  void AddRange(const ColumnPlan& column, const TimeRange& range, bool has_offsets) {
    const FieldType& type = column.target.type;
    const bool is_plain_text = type.kind == Kind::kString && !column.restyle &&
                               column.options.spelling.date_pattern == nullptr;
    if (!type.IsDate() && !is_plain_text) {
      gap = fmt::format("the column {} does not hold dates", Quoted(column.target.name));
      return;
    }
    const Kind kind = type.IsDate()                ? type.kind
                      : column.field_type.IsDate() ? column.field_type.kind
                                                   : Kind::kTimestamp;
    const auto is_shifted = [&](const std::optional<TimePoint>& point) {
      return point && point->On(true, range.zone).seconds != point->On(false, range.zone).seconds;
    };
    misreads_offsets = has_offsets && kind != Kind::kInstant && !type.IsDate() &&
                       (is_shifted(range.since) || is_shifted(range.until));
    if (range.since)
      limits.push_back({column.target, Limit::Test::kAtLeast, range.FirstFrom(*range.since, kind)});
    if (range.until)
      limits.push_back({column.target, Limit::Test::kBelow, range.FirstFrom(*range.until, kind)});
  }

  /// Without the missing part, the rows of other days or partitions would go too.
  void RequireWhole(const ExportRequest& request) const {
    if (gap.empty() || !request.replace_where.empty()) return;
    throw Error(Code::kRefused,
                "--partition, --since and --until replace only their own rows, which cannot be "
                "told from the others because {}",
                gap)
        .Hint("say which rows with --replace-where, or replace all with --mode recreate");
  }
};

Overlap FindOverlap(const Source& old_rows, std::span<const Limit> limits,
                    const ExportRequest& request) {
  // The options on how to read were meant for the source.
  const ExportRequest plain = {.since = request.since,
                               .until = request.until,
                               .now = request.now,
                               .time_zone = request.time_zone,
                               .threads = request.threads,
                               .memory = request.memory};
  Progress unseen;
  const TestedColumns columns(old_rows, plain, unseen);
  RowFilter filter(columns, plain);
  if (!request.replace_where.empty()) filter.AddSql("replace-where", request.replace_where);
  bool has_range = false;
  for (const Limit& limit : limits) {
    std::optional<MappedColumn> column = columns.Find(limit.column.name);
    if (!column) return Overlap::kNone;
    if (limit.test == Limit::Test::kEquals && limit.value.type.kind == Kind::kString)
      column->declared = limit.value.type;
    if (limit.test == Limit::Test::kEquals) {
      filter.AddEquality(*column, RenderValue(limit.value, 0));
    } else if (!std::exchange(has_range, true)) {
      filter.AddTimeRange(*column);
    }
  }
  const Resources resources = Resources::For(plain);
  ScanOptions options = {std::vector<bool>(old_rows.schema().size()), resources.batch_bytes};
  filter.Want(options.wanted);
  std::set<Overlap> found;
  RunPipeline(*old_rows.OpenScan(options), resources, [&](const Batch& batch) {
    const RowFilter::Verdicts verdicts = filter.Judge(batch);
    const size_t inside = std::ranges::count(verdicts.rows, RowFilter::Verdict::kPasses);
    // A row that cannot be read may lie on either side.
    const bool is_certain = batch.malformed.empty() && verdicts.unreadable.empty();
    if (is_certain && batch.rows == 0) return Delivery{0, [] {}};
    const Overlap overlap = is_certain && inside == batch.rows ? Overlap::kAll
                            : is_certain && inside == 0        ? Overlap::kNone
                                                               : Overlap::kSome;
    return Delivery{0, [&found, overlap] { found.insert(overlap); }};
  });
  return found.empty() ? Overlap::kAll : found.size() == 1 ? *found.begin() : Overlap::kSome;
}

}  // namespace

void DescribeScope(const FilteredSource& source, const Plan& plan, const Sink& sink,
                   const ExportRequest& request, LoadSpec& spec) {
  if (!request.RemovesRows() ||
      (request.replace_where.empty() && request.partition.empty() && !request.HasTimeRange()))
    return;
  ImpliedScope implied(source, plan, request);
  if (!sink.HasSql() && !sink.TakesLimits()) {
    spec.overlap = [implied, &request](const Source& old_rows) {
      implied.RequireWhole(request);
      return FindOverlap(old_rows, implied.limits, request);
    };
  } else if (!plan.creates || sink.TakesLimits()) {
    if (implied.misreads_offsets) {
      implied.gap = "the table holds their times as text with offsets";
      std::erase_if(implied.limits,
                    [](const Limit& limit) { return limit.test != Limit::Test::kEquals; });
    }
    implied.RequireWhole(request);
    spec.limits = implied.limits;
  }
}

}  // namespace wharf
