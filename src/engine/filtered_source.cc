#include "engine/filtered_source.h"

#include <algorithm>

#include "engine/row_filter.h"
#include "engine/time_range.h"
#include "types/mapped_scan.h"

namespace wharf {
namespace {

/// What a source can make of the time range, if it holds the column as dates.
std::optional<Bound> TimeBound(const Source& source, const MappedColumn& column,
                               const ExportRequest& request) {
  const FieldType& type = source.schema()[column.source_index].type;
  if (column.declared || !type.IsDate()) return std::nullopt;
  const TimeRange range(request);
  const auto mark = [&](const TimePoint& point) {
    return Mark::At(point.On(type.kind == Kind::kInstant, range.zone));
  };
  return Bound{column.source_index, AxisOf(type).value_or(Axis::kLocalTime),
               range.since.transform(mark), range.until.transform(mark)};
}

}  // namespace

class FilteredSource::Tests {
 public:
  Tests(const Source& source, const ExportRequest& request, Progress& progress)
      : columns(source, request, progress), filter(columns, request), scope(columns, request) {}

  TestedColumns columns;
  RowFilter filter;
  RowFilter scope;
};

FilteredSource::FilteredSource(const Source& source, const ExportRequest& request,
                               bool checks_scope, Progress& progress)
    : SourceView(source) {
  checks_scope &= !request.replace_where.empty();
  const bool tests_where = !request.where.empty() && !source.provenance().is_database;
  if (!tests_where && !request.HasTimeRange() && !checks_scope) return;
  tests_ = std::make_unique<Tests>(source, request, progress);
  if (request.HasTimeRange()) {
    const MappedColumn column = TimeColumn(source, tests_->columns, request);
    time_column_ = column.source_index;
    time_bound_ = TimeBound(source, column, request);
    has_offsets_ = tests_->filter.AddTimeRange(column) == Kind::kInstant;
  }
  if (tests_where) tests_->filter.AddSql("where", request.where);
  if (checks_scope) tests_->scope.AddSql("replace-where", request.replace_where);
}

FilteredSource::~FilteredSource() = default;

std::unique_ptr<Scan> FilteredSource::OpenScan(const ScanOptions& options) const {
  if (tests_ == nullptr) return whole().OpenScan(options);
  ScanOptions wider = options;
  if (time_bound_) wider.bounds.push_back(*time_bound_);
  tests_->filter.Want(wider.wanted);
  tests_->scope.Want(wider.wanted);
  return MapBatches(whole().OpenScan(wider), [this](Batch& batch) {
    tests_->filter.Sieve("", batch);
    tests_->scope.Sieve("it is outside --replace-where", batch);
  });
}

}  // namespace wharf
