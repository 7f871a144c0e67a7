#include "engine/filtered_source.h"

#include <algorithm>

#include "engine/row_filter.h"
#include "types/mapped_scan.h"

namespace wharf {
namespace {

using Verdict = RowFilter::Verdict;

/// Leaves the rows that pass. Those that fail are skipped, or invalid if there is a `reason`.
void Sieve(const RowFilter& filter, std::string_view reason, Batch& batch) {
  if (batch.rows == 0) return;
  RowFilter::Verdicts verdicts = filter.Judge(batch);
  std::vector<uint32_t> kept;
  std::vector<uint64_t> lines;
  for (uint32_t row = 0; row < batch.rows; ++row) {
    if (verdicts.rows[row] == Verdict::kPasses) {
      kept.push_back(row);
      lines.push_back(batch.Line(row));
    } else if (verdicts.rows[row] == Verdict::kFails && reason.empty()) {
      ++batch.skipped;
    } else if (verdicts.rows[row] == Verdict::kFails) {
      batch.malformed.push_back(DescribeRow(batch, row, std::string(reason)));
    }
  }
  if (kept.size() == batch.rows) return;
  batch.malformed.append_range(verdicts.unreadable);
  std::ranges::stable_sort(batch.malformed, {}, &MalformedRecord::line);
  for (Column& column : batch.columns) column = column.Take(kept);
  batch.rows = kept.size();
  batch.lines = std::move(lines);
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
    : source_(source) {
  checks_scope &= !request.replace_where.empty();
  if (request.where.empty() && !request.HasTimeRange() && !checks_scope) return;
  tests_ = std::make_unique<Tests>(source, request, progress);
  if (request.HasTimeRange()) {
    const MappedColumn column = TimeColumn(source, tests_->columns, request);
    time_column_ = column.source_index;
    tests_->filter.AddTimeRange(column);
  }
  if (!request.where.empty()) tests_->filter.AddSql("where", request.where);
  if (checks_scope) tests_->scope.AddSql("replace-where", request.replace_where);
}

FilteredSource::~FilteredSource() = default;

std::unique_ptr<Scan> FilteredSource::OpenScan(const ScanOptions& options) const {
  if (tests_ == nullptr) return source_.OpenScan(options);
  ScanOptions wider = options;
  tests_->filter.Want(wider.wanted);
  tests_->scope.Want(wider.wanted);
  return MapBatches(source_.OpenScan(wider), [this](Batch& batch) {
    Sieve(tests_->filter, "", batch);
    Sieve(tests_->scope, "it is outside --replace-where", batch);
  });
}

}  // namespace wharf
