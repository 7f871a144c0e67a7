#include "engine/invalid_cells.h"

#include "engine/batch_converter.h"
#include "engine/planner.h"
#include "engine/request_rules.h"
#include "engine/slice.h"
#include "types/mapped_scan.h"

namespace wharf {

std::vector<InvalidCell> FindInvalidCells(ExportRequest request, const Connectors& connectors,
                                          uint64_t rows) {
  request = Completed(std::move(request));
  request.dry_run = true;
  request.where = request.since = request.until = request.time_column = "";
  const Resources resources = Resources::For(request);
  const Lessons lessons;
  Progress progress;
  const std::unique_ptr<Source> first = Slice(connectors.open_source(request), 0, rows);
  const FilteredSource source(*first, request, false, progress);
  const std::unique_ptr<Sink> sink = connectors.make_sink(request);
  Plan plan;
  Planner(source, *sink, request, resources, lessons, progress).Resolve(plan);

  const size_t width = source.schema().size();
  const auto scan = source.OpenScan(
      {std::vector<bool>(width, true), resources.batch_bytes, BoundFor(plan.columns, width)});
  std::vector<InvalidCell> cells;
  uint64_t before = 0;
  ForEachBatch(*scan, [&](const Batch& batch) {
    // One at a time, since of a row only the first invalid value is reported.
    for (const ColumnPlan& column : plan.columns) {
      for (const InvalidValue& value : ConvertBatch(batch, {&column, 1}, true).invalid) {
        cells.push_back(
            {before + value.row, column.source_name, std::string(value.problem.reason)});
      }
    }
    before += batch.rows;
    return true;
  });
  return cells;
}

}  // namespace wharf
