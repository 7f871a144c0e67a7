#include "engine/row_filter.h"

#include <algorithm>

#include "base/strings.h"
#include "engine/batch_converter.h"
#include "engine/sql_condition.h"
#include "engine/time_range.h"
#include "types/json_text.h"
#include "types/render.h"

namespace wharf {
namespace {

template <typename Passes>
std::vector<uint32_t> RowsWhere(size_t rows, Passes passes) {
  std::vector<uint32_t> passing;
  for (uint32_t row = 0; row < rows; ++row) {
    if (passes(row)) passing.push_back(row);
  }
  return passing;
}

std::string DescribeTypes(std::span<const ColumnPlan> plans) {
  std::vector<std::string> parts;
  for (const ColumnPlan& plan : plans)
    parts.push_back(fmt::format("{} is {}", Quoted(plan.target.name), plan.target.type.Name()));
  return Join(parts, ", ");
}

}  // namespace

void RowFilter::AddSql(std::string_view option, const std::string& sql) {
  std::vector<MappedColumn> named;
  for (const std::string& name : NamesIn(sql)) {
    const std::optional<MappedColumn> column = columns_.Find(name);
    if (column && !std::ranges::contains(named, column->name, &MappedColumn::name))
      named.push_back(*column);
  }
  // The rows are counted by a column, even for a condition that needs none.
  const bool names_none = named.empty();
  if (names_none) named = {{.name = "_wharf_any", .declared = FieldType::Of(Kind::kString)}};
  std::vector<ColumnPlan> plans = columns_.Plan(named);
  SqlCondition::Spec spec = {.sql = sql, .time_zone = request_.time_zone, .now = request_.now};
  for (const ColumnPlan& plan : plans) spec.columns.push_back({plan.target.name, plan.field_type});

  const std::string hint =
      fmt::format("{}the columns are {}; put text in 'single quotes', and set a type with --type",
                  names_none ? "" : DescribeTypes(plans) + "; ", QuotedList(columns_.names()));
  const auto explained = [option, hint](auto action) {
    try {
      return action();
    } catch (const Error& error) {
      throw Error(error.code() == Code::kDatabase ? Code::kInvalidData : error.code(), "--{}: {}",
                  option, error.cause())
          .Hint(hint);
    }
  };
  const std::shared_ptr<SqlCondition> condition =
      explained([&] { return SqlCondition::Compile(spec); });
  for (size_t i = 0; i < plans.size(); ++i) {
    plans[i].target.type = condition->columns()[i].type;
    plans[i].declared = true;
  }
  tests_.push_back({std::move(plans), [condition, explained](auto values, uint32_t seed) {
                      return explained([&] { return condition->Select(values, seed); });
                    }});
}

Kind RowFilter::AddTimeRange(MappedColumn column) {
  std::vector<ColumnPlan> plans = columns_.Plan({column});
  if (!column.declared && plans.front().field_type.kind == Kind::kString) {
    // Some of its texts are not dates, which makes their rows invalid.
    column.declared = FieldType::Clock(Kind::kTimestamp, 9);
    plans = columns_.Plan({column});
  }
  const FieldType& type = plans.front().field_type;
  if (!type.IsDate() && type.kind != Kind::kNull) {
    throw Error(Code::kSchemaMismatch, "--since and --until need dates, and it is {}", type.Name())
        .At({.column = column.name})
        .Hint(fmt::format("say how it spells them, as in --input-date-pattern {}=yyyyMMdd",
                          column.name));
  }
  const TimeRange range(request_);
  const auto bound = [&](const std::optional<TimePoint>& point, int64_t otherwise) {
    return point ? TimeAt(range.FirstFrom(*point, type.kind), 0) : std::pair(otherwise, 0);
  };
  tests_.push_back({plans, [since = bound(range.since, INT64_MIN),
                            until = bound(range.until, INT64_MAX)](auto values, uint32_t) {
                      const Column& times = values.front();
                      return RowsWhere(times.size, [&](size_t row) {
                        return !times.IsNull(row) && TimeAt(times, row) >= since &&
                               TimeAt(times, row) < until;
                      });
                    }});
  return type.kind;
}

void RowFilter::AddEquality(const MappedColumn& column, const std::optional<std::string>& text) {
  const std::vector<ColumnPlan> plans = columns_.Plan({column});
  Findings misfit;
  const std::optional<std::string> wanted = text.and_then([&](const std::string& given) {
    const Column value = Column::Repeated(FieldType::Of(Kind::kUntyped), given, 1);
    return RenderValue(Convert(value, plans.front().field_type, plans.front().options, misfit), 0);
  });
  tests_.push_back({plans, [wanted, can_match = misfit.invalid.empty()](auto values, uint32_t) {
                      const Column texts = Render(values.front());
                      return RowsWhere(texts.size, [&](size_t row) {
                        return can_match &&
                               (texts.IsNull(row) ? !wanted : texts.Text(row) == wanted);
                      });
                    }});
}

void RowFilter::Want(std::vector<bool>& wanted) const {
  for (const Test& test : tests_) {
    for (const ColumnPlan& column : test.columns) wanted[column.source_index] = true;
  }
}

RowFilter::Verdicts RowFilter::Judge(const Batch& batch) const {
  Verdicts verdicts = {std::vector(batch.rows, Verdict::kPasses)};
  const auto seed = static_cast<uint32_t>(
      std::hash<std::string>()(fmt::format("{} {}", batch.source, batch.first_line)));
  std::map<uint32_t, std::pair<const ColumnPlan*, Problem>> unreadable;
  for (const Test& test : tests_) {
    const ConvertedBatch converted = ConvertBatch(batch, test.columns, false);
    for (const InvalidValue& value : converted.invalid)
      unreadable.try_emplace(value.row, &test.columns[value.column], value.problem);
    if (converted.rows == 0) continue;
    const std::vector<uint32_t> passing = test.select(converted.columns, seed);
    for (size_t row = 0, next = 0; row < converted.rows; ++row) {
      if (next < passing.size() && passing[next] == row) {
        ++next;
      } else {
        verdicts.rows[converted.SourceRow(row)] = Verdict::kFails;
      }
    }
  }
  for (const auto& [row, fault] : unreadable) {
    if (verdicts.rows[row] == Verdict::kFails) continue;
    verdicts.rows[row] = Verdict::kUnreadable;
    const auto& [column, problem] = fault;
    const std::string value = RenderValue(batch.columns[column->source_index], row).value_or("");
    MalformedRecord& record = verdicts.unreadable.emplace_back(DescribeRow(
        batch, row,
        fmt::format("cannot be filtered, because {} {}", Quoted(value), problem.reason)));
    record.hint = problem.hint;
    record.column = column->source_name;
  }
  return verdicts;
}

void RowFilter::Sieve(std::string_view reason, Batch& batch) const {
  if (batch.rows == 0) return;
  Verdicts verdicts = Judge(batch);
  std::vector<uint32_t> kept;
  for (uint32_t row = 0; row < batch.rows; ++row) {
    if (verdicts.rows[row] == Verdict::kPasses) {
      kept.push_back(row);
    } else if (verdicts.rows[row] == Verdict::kFails && reason.empty()) {
      ++batch.skipped;
    } else if (verdicts.rows[row] == Verdict::kFails) {
      verdicts.unreadable.push_back(DescribeRow(batch, row, std::string(reason)));
    }
  }
  batch.Keep(kept, std::move(verdicts.unreadable));
}

MappedColumn TimeColumn(const Source& source, const TestedColumns& columns,
                        const ExportRequest& request) {
  if (!request.time_column.empty()) return columns.Require("time-column", request.time_column);
  std::vector<MappedColumn> keys;
  for (const std::string& key : source.PartitionKeys())
    keys.push_back(columns.Require("time-column", key));
  std::vector<MappedColumn> dates;
  for (const ColumnPlan& plan : columns.Plan(keys)) {
    if (plan.field_type.IsDate()) dates.push_back(columns.Require("time-column", plan.target.name));
  }
  if (dates.size() == 1) return dates.front();
  throw Error(Code::kUsage,
              "--since and --until need --time-column, because {} partition key holds dates",
              dates.empty() ? "no" : "more than one")
      .Hint("the columns are " + QuotedList(columns.names()) +
            (keys.empty() || !dates.empty()
                 ? ""
                 : "; for a key such as dt=20250301 pass --input-date-pattern dt=yyyyMMdd"));
}

MalformedRecord DescribeRow(const Batch& batch, uint32_t row, std::string reason) {
  Buffer text;
  for (const Column& column : batch.columns) {
    text.Append(text.size() == 0 ? '[' : ',');
    const std::optional<std::string> value = RenderValue(column, row);
    value ? AppendJsonString(*value, text) : text.Append("null");
  }
  return {
      .line = batch.Line(row), .reason = std::move(reason), .text = std::string(text.view()) + "]"};
}

}  // namespace wharf
