#include "engine/batch_converter.h"

#include <algorithm>
#include <cstring>

namespace wharf {
namespace {

Column ConvertColumn(const Column& source, const ColumnPlan& plan, Findings& findings) {
  Column column =
      Convert(source, plan.declared ? plan.field_type : plan.target.type, plan.options, findings);
  if (plan.declared) {
    // The spelling is that of the source's text, which a declared string still is.
    ConvertOptions options = plan.options;
    if (plan.field_type.kind != Kind::kString) options.spelling = {};
    if (plan.restyle) column = plan.restyle->Apply(column, findings);
    column = Convert(column, plan.target.type, options, findings);
  }
  const size_t known = findings.invalid.size();
  if (plan.target.check) plan.target.check(column, findings);
  if (plan.required && column.type.IsStoredAsText()) {
    CheckEach(column, findings,
              [&](size_t row) { return column.Length(row) == 0 ? &kRequired : nullptr; });
  }
  if (findings.invalid.size() > known) {
    uint8_t* nulls = column.CopyNulls();
    for (const Finding& finding : findings.invalid) nulls[finding.row] = 1;
  }
  return plan.target.rewrite ? plan.target.rewrite(column) : column;
}

/// Finds the NULLs that are not there because of an earlier finding.
void FindMissing(const Column& column, Findings& findings) {
  if (column.nulls == nullptr || std::memchr(column.nulls, 1, column.size) == nullptr) return;
  std::vector<bool> explained(column.size);
  for (const Finding& finding : findings.invalid) explained[finding.row] = true;
  for (size_t row = 0; row < column.size; ++row) {
    if (column.IsNull(row) && !explained[row]) findings.Add(row, kRequired);
  }
}

void NullRefused(const Batch& batch, const RefusedValues& refused, ConvertedBatch& converted) {
  std::map<uint32_t, uint8_t*> nulls;
  const auto end = refused.lower_bound({batch.first_id + batch.rows, 0});
  for (auto value = refused.lower_bound({batch.first_id, 0}); value != end; ++value) {
    const auto row = static_cast<uint32_t>(value->first.first - batch.first_id);
    const uint32_t column = value->first.second;
    if (!nulls.contains(column)) nulls[column] = converted.columns[column].CopyNulls();
    nulls[column][row] = 1;
    converted.invalid.push_back({row, column, {value->second, ""}, false});
  }
}

/// The flag is the plan's last column.
void ExcuseDeletes(std::span<const ColumnPlan> plan, ConvertedBatch& converted) {
  Findings none;
  const Column flags = Convert(converted.columns.back(), FieldType::Of(Kind::kBoolean), {}, none);
  std::erase_if(converted.invalid, [&](const InvalidValue& value) {
    const ColumnPlan& column = plan[value.column];
    return !column.is_key && !column.orders && !flags.IsNull(value.row) &&
           flags.Values<uint8_t>()[value.row] != 0;
  });
}

void DropRows(ConvertedBatch& converted) {
  std::vector<bool> dropped(converted.rows);
  // The first value that costs a row speaks for it.
  std::erase_if(converted.invalid, [&](const InvalidValue& value) {
    const bool repeats = value.drops_row && dropped[value.row];
    if (value.drops_row) dropped[value.row] = true;
    return repeats;
  });
  std::erase_if(converted.invalid,
                [&](const InvalidValue& value) { return !value.drops_row && dropped[value.row]; });
  std::ranges::stable_sort(converted.invalid, {}, &InvalidValue::row);
  if (!std::ranges::any_of(converted.invalid, &InvalidValue::drops_row)) return;

  for (uint32_t row = 0; row < converted.rows; ++row) {
    if (!dropped[row]) converted.kept.push_back(row);
  }
  converted.rows = converted.kept.size();
  for (Column& column : converted.columns) column = column.Take(converted.kept);
}

}  // namespace

ConvertedBatch ConvertBatch(const Batch& batch, std::span<const ColumnPlan> plan, bool null_invalid,
                            const RefusedValues& refused) {
  ConvertedBatch converted = {.rows = batch.rows,
                              .failed = std::vector<bool>(batch.columns.size())};
  converted.columns.reserve(plan.size());
  for (uint32_t index = 0; index < plan.size(); ++index) {
    const ColumnPlan& column = plan[index];
    Findings findings;
    converted.columns.push_back(
        ConvertColumn(batch.columns[column.source_index], column, findings));
    if (!findings.invalid.empty()) converted.failed[column.source_index] = true;
    const bool needs_value = column.required || !column.target.nullable;
    const bool is_flag = column.role == MappedColumn::Role::kDeleteFlag;
    if (needs_value) FindMissing(converted.columns.back(), findings);
    for (const Finding& finding : findings.invalid) {
      converted.invalid.push_back(
          {finding.row, index, *finding.problem, needs_value || is_flag || !null_invalid});
    }
    converted.cut_times += findings.cut_times;
    converted.needs_nanos |= column.could_keep_nanos && findings.cut_times > 0;
  }
  NullRefused(batch, refused, converted);
  if (!plan.empty() && plan.back().role == MappedColumn::Role::kDeleteFlag)
    ExcuseDeletes(plan, converted);
  if (!converted.invalid.empty()) DropRows(converted);
  return converted;
}

}  // namespace wharf
