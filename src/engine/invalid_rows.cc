#include "engine/invalid_rows.h"

#include <algorithm>
#include <array>

#include "types/json_text.h"
#include "types/render.h"

namespace wharf {
namespace {

constexpr std::string_view kPolicyHint = "--on-invalid drop sets such rows aside";

/// Some rows of a batch, as text.
class RowTexts {
 public:
  RowTexts(const Batch& batch, std::span<const uint32_t> rows, const Schema& schema)
      : schema_(schema) {
    for (const Column& column : batch.columns) {
      if (column.type.kind == Kind::kNull) {
        texts_.emplace_back();
      } else {
        texts_.emplace_back(Render(column.Take(rows)));
      }
    }
  }

  std::optional<std::string> Value(size_t column, size_t index) const {
    const std::optional<Column>& text = texts_[column];
    if (!text || text->IsNull(index)) return std::nullopt;
    return std::string(text->Text(index));
  }

  /// Appends an object of the columns that were read.
  void AppendRecord(size_t index, Buffer& out) const {
    char opening = '{';
    for (size_t column = 0; column < texts_.size(); ++column) {
      const std::optional<Column>& text = texts_[column];
      if (!text) continue;
      out.Append(std::exchange(opening, ','));
      AppendJsonString(schema_[column].name, out);
      out.Append(':');
      text->IsNull(index) ? out.Append("null") : AppendJsonString(text->Text(index), out);
    }
    out.Append(opening == '{' ? "{}" : "}");
  }

 private:
  const Schema& schema_;
  std::vector<std::optional<Column>> texts_;
};

/// Starts an entry of the log, up to where its record goes.
void BeginEntry(const Place& place, std::string_view reason, std::string_view hint, bool rejected,
                InvalidRows& rows) {
  if (!rows.first) {
    rows.first = Error(Code::kInvalidData, "{}", reason)
                     .At(place)
                     .Hint(hint.empty() ? std::string(kPolicyHint)
                                        : fmt::format("{}; {}", hint, kPolicyHint));
  }
  Buffer& out = rows.log;
  out.Append("{\"source\":");
  AppendJsonString(place.source, out);
  out.Append(fmt::format(R"(,"line":{},"column":)", place.line));
  place.column.empty() ? out.Append("null") : AppendJsonString(place.column, out);
  out.Append(",\"value\":");
  place.value ? AppendJsonString(*place.value, out) : out.Append("null");
  out.Append(",\"reason\":");
  AppendJsonString(reason, out);
  out.Append(rejected ? R"(,"action":"rejected","record":)" : R"(,"action":"nulled","record":)");
}

void AddMalformed(const Batch& batch, const MalformedRecord& record, InvalidRows& rows) {
  BeginEntry({batch.source, record.line, batch.is_text, record.column, record.text}, record.reason,
             record.hint, true, rows);
  AppendJsonString(record.text, rows.log);
  rows.log.Append("}\n");
  ++rows.rejected;
}

std::string ReasonFor(const Problem& problem, const ColumnPlan& column) {
  if (problem.reason == kRequired.reason) return std::string(problem.reason);
  return fmt::format("{} (the column is {})", problem.reason,
                     column.declared ? column.field_type.Name() : column.target.native_type);
}

}  // namespace

InvalidRows DescribeInvalid(const Batch& batch, std::span<const InvalidValue> invalid,
                            std::span<const ColumnPlan> plan, const Schema& schema,
                            bool first_only) {
  InvalidRows rows;
  if (invalid.empty() && batch.malformed.empty()) return rows;
  if (first_only) invalid = invalid.first(std::min<size_t>(invalid.size(), 1));
  std::vector<uint32_t> source_rows;
  for (const InvalidValue& value : invalid) source_rows.push_back(value.row);
  const RowTexts texts(batch, source_rows, schema);

  auto malformed = batch.malformed.begin();
  size_t next = 0;
  while ((next < invalid.size() || malformed != batch.malformed.end()) &&
         !(first_only && rows.first)) {
    if (next == invalid.size() ||
        (malformed != batch.malformed.end() && malformed->line < batch.Line(invalid[next].row))) {
      AddMalformed(batch, *malformed++, rows);
      continue;
    }
    const InvalidValue& value = invalid[next];
    const ColumnPlan& column = plan[value.column];
    Place place = batch.PlaceOf(value.row);
    place.column = column.source_name;
    place.value = texts.Value(column.source_index, next);
    BeginEntry(place, ReasonFor(value.problem, column), value.problem.hint, value.drops_row, rows);
    texts.AppendRecord(next, rows.log);
    rows.log.Append("}\n");
    if (next == 0 || invalid[next - 1].row != value.row)
      ++(value.drops_row ? rows.rejected : rows.nulled);
    ++next;
  }
  return rows;
}

Column DescribeNulled(const ConvertedBatch& converted, std::span<const ColumnPlan> plan) {
  Column marks({}, converted.rows);
  uint8_t* const nulls = marks.CopyNulls();
  TextBuilder reasons(FieldType::Of(Kind::kString), converted.rows, 0);
  auto value = converted.invalid.begin();
  for (size_t row = 0; row < converted.rows; ++row) {
    nulls[row] = 1;
    for (; value != converted.invalid.end() && value->row <= converted.SourceRow(row); ++value) {
      if (value->drops_row) continue;
      if (std::exchange(nulls[row], 0) == 0) reasons.bytes().Append("; ");
      reasons.bytes().Append(
          fmt::format("{}: {}", plan[value->column].target.name, value->problem.reason));
    }
    reasons.EndRow();
  }
  return reasons.Finish(marks);
}

InvalidRows DescribeRefused(const Batch& batch, size_t row, const Refusal& refusal,
                            std::span<const ColumnPlan> plan, const Schema& schema) {
  const RowTexts texts(batch, std::array{static_cast<uint32_t>(row)}, schema);
  Place place = batch.PlaceOf(row);
  place.column = refusal.column;
  const auto column =
      std::ranges::find(plan, refusal.column,
                        [](const ColumnPlan& c) -> const std::string& { return c.target.name; });
  if (column != plan.end()) {
    place.column = column->source_name;
    place.value = texts.Value(column->source_index, 0);
  }
  InvalidRows rows = {.rejected = 1};
  BeginEntry(place, "the target refused the row: " + refusal.reason, "", true, rows);
  texts.AppendRecord(0, rows.log);
  rows.log.Append("}\n");
  return rows;
}

}  // namespace wharf
