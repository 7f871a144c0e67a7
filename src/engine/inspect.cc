#include "engine/inspect.h"

#include <algorithm>
#include <numeric>

#include "engine/batch_converter.h"
#include "engine/filtered_source.h"
#include "engine/invalid_rows.h"
#include "engine/request_rules.h"
#include "engine/type_profile.h"
#include "types/json_text.h"

namespace wharf {
namespace {

void CountRows(const Source& source, const Resources& resources, Progress& progress,
               Inspection& inspection) {
  uint64_t malformed = 0;
  uint64_t blank = 0;
  std::string first_fault;
  progress.StartPass(Progress::Phase::kSurveying);
  const ScanOptions no_columns = {std::vector<bool>(source.schema().size()), resources.batch_bytes};
  RunPipeline(*source.OpenScan(no_columns), resources, [&](Batch read) {
    return Delivery{resources.batch_bytes, [&, batch = std::move(read)] {
                      if (malformed == 0 && !batch.malformed.empty()) {
                        const MalformedRecord& record = batch.malformed.front();
                        first_fault = fmt::format("{}, line {}, {}", batch.source, record.line,
                                                  record.reason);
                      }
                      inspection.rows += batch.rows + batch.malformed.size();
                      malformed += batch.malformed.size();
                      blank += batch.blank_rows;
                      progress.Advance(batch.rows, batch.source_bytes);
                    }};
  });
  if (blank > 0) inspection.notes.push_back("passed over " + Counted(blank, "blank row"));
  if (malformed > 0)
    inspection.notes.push_back(
        fmt::format("{}; the first: {}", Counted(malformed, "malformed row"), first_fault));
}

void ReadFirstRows(const Source& source, std::span<const ColumnPlan> plan,
                   const Resources& resources, size_t count, Inspection& inspection) {
  const auto scan =
      source.OpenScan({std::vector<bool>(source.schema().size(), true), resources.batch_bytes,
                       BoundFor(plan, source.schema().size())});
  bool noted_invalid = false;
  while (const auto split = count > 0 ? scan->NextSplit() : nullptr) {
    while (const auto batch = count > 0 ? split->NextBatch() : std::nullopt) {
      const ConvertedBatch converted = ConvertBatch(*batch, plan, false);
      if (!converted.invalid.empty() && !std::exchange(noted_invalid, true)) {
        const InvalidRows invalid =
            DescribeInvalid(*batch, converted.invalid, plan, source.schema(), true);
        if (invalid.first)
          inspection.notes.push_back(fmt::format("invalid row: {}", invalid.first->what()));
      }
      std::vector<uint32_t> rows(std::min(count, converted.rows));
      std::ranges::iota(rows, 0);
      count -= rows.size();
      auto& piece = inspection.first_rows.emplace_back();
      for (const Column& column : converted.columns) piece.push_back(column.Take(rows));
    }
  }
}

Inspection Examine(const Source& source, const ExportRequest& request, size_t first_rows,
                   Progress& progress) {
  const Resources resources = Resources::For(request);
  progress.total_bytes = source.Bytes().value_or(0);
  const Mapping mapping = Mapping::Select(source, request);
  Survey survey(source, mapping, request);
  survey.ReadAll(resources, progress);
  std::vector<ColumnPlan> plan = PlanColumns(source, mapping, survey, nullptr, request, true);
  ApplyTypeProfile(mapping, nullptr, request, plan);

  Inspection inspection = {.rows = source.RowCount().value_or(0), .notes = source.Notes()};
  for (const ColumnPlan& column : plan) {
    inspection.columns.push_back(
        {column.target.name, column.field_type,
         !column.required && source.schema()[column.source_index].nullable});
  }
  if (!source.RowCount()) CountRows(source, resources, progress, inspection);
  ReadFirstRows(source, plan, resources, first_rows, inspection);
  return inspection;
}

}  // namespace

Inspection Inspect(const ExportRequest& given, const Connectors& connectors, size_t first_rows,
                   Progress& progress) {
  const ExportRequest request = Completed(given);
  const std::unique_ptr<Source> source = connectors.open_source(request);
  if (source->schema().empty())
    throw Error(Code::kInvalidData, "the source is empty, so it shows no columns");
  while (true) {
    try {
      return Examine(FilteredSource(*source, request, false, progress), request, first_rows,
                     progress);
    } catch (const SchemaOutgrown&) {
      if (!source->SurveyStructure()) throw;
    }
  }
}

std::string Inspection::ToJson() const {
  // Values go in as the text that RenderJson gives: a JSON library would bend long numbers.
  Buffer out;
  const auto separate = [&] {
    if (!out.view().ends_with('[') && !out.view().ends_with('{')) out.Append(',');
  };
  out.Append("{\"columns\":[");
  for (const Field& column : columns) {
    separate();
    out.Append("{\"name\":");
    AppendJsonString(column.name, out);
    out.Append(fmt::format(R"(,"type":"{}","exact_type":)", column.type.Family()));
    AppendJsonString(column.type.Name(), out);
    out.Append(fmt::format(",\"nullable\":{}}}", column.nullable));
  }
  out.Append(fmt::format(R"(],"rows":{},"first_rows":[)", rows));
  for (const std::vector<Column>& piece : first_rows) {
    Column records(FieldType::Of(Kind::kStruct), piece.front().size);
    records.type.children = columns;
    records.children = piece;
    const Column json = RenderJson(records);
    for (size_t row = 0; row < json.size; ++row) {
      separate();
      out.Append(json.Text(row));
    }
  }
  out.Append("],\"notes\":[");
  for (const std::string& note : notes) {
    separate();
    AppendJsonString(note, out);
  }
  out.Append("]}");
  return std::string(out.view());
}

}  // namespace wharf
