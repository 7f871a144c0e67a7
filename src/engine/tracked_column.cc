#include "engine/tracked_column.h"

#include <algorithm>

#include "base/strings.h"
#include "engine/batch_converter.h"
#include "engine/row_filter.h"
#include "types/mapped_scan.h"
#include "types/render.h"

namespace wharf {
namespace {

/// Calls `look` with each batch of one column until it returns false.
void ReadColumn(const Source& source, size_t index, const std::function<bool(Batch&)>& look,
                std::vector<Bound> bounds = {}) {
  ScanOptions options = {.wanted = std::vector<bool>(source.schema().size()),
                         .bounds = std::move(bounds)};
  options.wanted[index] = true;
  ForEachBatch(*source.OpenScan(options), look);
}

/// For text that is neither all numbers nor all dates: what more of its first values are.
Axis LikelyAxis(const Source& source, size_t index) {
  Findings as_numbers;
  Findings as_times;
  ReadColumn(source, index, [&](const Batch& batch) {
    Convert(batch.columns[index], WidestType(Axis::kNumber), {}, as_numbers);
    Convert(batch.columns[index], WidestType(Axis::kInstant), {}, as_times);
    return as_numbers.invalid.size() == as_times.invalid.size();
  });
  return as_numbers.invalid.size() <= as_times.invalid.size() ? Axis::kNumber : Axis::kInstant;
}

ColumnPlan PlanMarks(const Source& source, const TestedColumns& columns, MappedColumn column,
                     std::optional<Axis> known) {
  ColumnPlan plan = columns.Plan({column}).front();
  const Kind stored = source.schema()[column.source_index].type.kind;
  const std::optional<Axis> found = AxisOf(plan.field_type);
  const bool is_text = stored == Kind::kUntyped || stored == Kind::kString || stored == Kind::kNull;
  const bool is_open = is_text && (!column.declared || column.declared->kind == Kind::kString);
  if (!is_open || plan.field_type.kind == Kind::kBoolean ||
      (found && found == known.value_or(*found)))
    return plan;
  const bool is_number = plan.field_type.kind == Kind::kFloat;
  column.declared = WidestType(known       ? *known
                               : is_number ? Axis::kNumber
                                           : LikelyAxis(source, column.source_index));
  return columns.Plan({column}).front();
}

Axis RequireAxis(const ColumnPlan& plan) {
  if (const std::optional<Axis> axis = AxisOf(plan.field_type)) return *axis;
  throw Error(Code::kSchemaMismatch,
              "--track needs integers, decimals, dates or timestamps, and it is {}",
              plan.field_type.Name())
      .At({.column = plan.source_name})
      .Hint("choose another column, set its type with --type, or use --changes");
}

}  // namespace

TrackedColumn::TrackedColumn(const Source& source, const TestedColumns& columns,
                             const MappedColumn& column, std::optional<Axis> known)
    : plan_(PlanMarks(source, columns, column, known)),
      axis_(RequireAxis(plan_)),
      is_native_(!column.declared && AxisOf(source.schema()[column.source_index].type) == axis_) {
  plan_.required = true;
  // A position keeps every digit that a value has, whatever its type says.
  if (plan_.field_type.IsClock() && !plan_.declared) plan_.target.type = WidestType(axis_);
}

std::vector<Mark> TrackedColumn::Read(Batch& batch) const {
  const ConvertedBatch converted = ConvertBatch(batch, std::span(&plan_, 1), false);
  Findings findings;
  std::vector<Mark> marks = MarksOf(converted.columns.front(), findings);
  if (converted.invalid.empty() && findings.invalid.empty()) return marks;

  std::vector<MalformedRecord> records;
  const auto reject = [&](uint32_t row, const Problem& problem) {
    const std::optional<std::string> value = RenderValue(batch.columns[source_index()], row);
    MalformedRecord& record = records.emplace_back(DescribeRow(
        batch, row,
        fmt::format("cannot be tracked, because {}",
                    value ? fmt::format("{} {}", Quoted(*value), problem.reason) : "it is NULL")));
    record.hint = value ? problem.hint : "";
    record.column = plan_.source_name;
  };
  for (const InvalidValue& value : converted.invalid) reject(value.row, value.problem);
  std::vector<uint32_t> kept;
  auto finding = findings.invalid.begin();
  for (size_t row = 0; row < converted.rows; ++row) {
    if (finding != findings.invalid.end() && finding->row == row) {
      reject(converted.SourceRow(row), *finding++->problem);
    } else {
      marks[kept.size()] = marks[row];
      kept.push_back(converted.SourceRow(row));
    }
  }
  marks.resize(kept.size());
  batch.Keep(kept, std::move(records));
  return marks;
}

uint64_t CountRows(const Source& rows, const Census& census, const std::string& time_zone) {
  uint64_t count = 0;
  if (rows.schema().empty()) return 0;
  if (census.column.empty()) {
    ReadColumn(rows, 0, [&](const Batch& batch) { return (count += batch.rows) < census.rows; });
    return std::min(count, census.rows);
  }
  const ExportRequest plain = {.time_zone = time_zone};
  Progress unseen;
  const TestedColumns columns(rows, plain, unseen);
  std::optional<MappedColumn> named = columns.Find(census.column);
  if (!named) return 0;
  named->declared = WidestType(census.axis);
  const TrackedColumn column(rows, columns, *named, census.axis);
  ReadColumn(rows, column.source_index(),
             [&](Batch& batch) {
               count += std::ranges::count_if(
                   column.Read(batch), [&](const Mark& mark) { return mark >= census.least; });
               return count < census.rows;
             },
             {{column.source_index(), census.axis, census.least}});
  return std::min(count, census.rows);
}

}  // namespace wharf
