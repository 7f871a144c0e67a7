#include "engine/report.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

#include "engine/options.h"

namespace wharf {
namespace {

using Json = nlohmann::ordered_json;

Json ErrorJson(const Error& error) {
  Json json = {{"code", CodeName(error.code())}, {"message", error.what()}};
  const Place& place = error.place();
  if (!place.source.empty()) json["source"] = place.source;
  if (place.line != 0) json["line"] = place.line;
  if (!place.column.empty()) json["column"] = place.column;
  if (place.value) json["value"] = place.value->substr(0, 1000);
  json["reason"] = error.cause();
  if (!error.hint().empty()) json["hint"] = error.hint();
  return json;
}

Json PlanJson(const Plan& plan, bool in_full) {
  Json json = {{"target", plan.target},
               {"mode", ModeName(plan.mode)},
               {"creates", plan.creates},
               {"method", plan.method.name},
               {"reason", plan.method.reason}};
  if (!plan.method.caveat.empty()) json["caveat"] = plan.method.caveat;
  if (!in_full) return json;
  json["statements"] = plan.method.statements;
  json["locks"] = plan.method.locks;
  for (const ColumnPlan& column : plan.columns) {
    json["columns"].push_back({{"source", column.source_name},
                               {"type", column.field_type.Name()},
                               {"target", column.target.name},
                               {"target_type", column.target.native_type}});
  }
  return json;
}

Json ReportJson(const Report& report) {
  const RowCounts& rows = report.rows;
  Json json = {{"status", report.error ? "failed" : "done"},
               {"seconds", std::round(report.seconds * 1000) / 1000},
               {"rows",
                {{"read", rows.read},
                 {"written", rows.written},
                 {"unchanged", rows.unchanged},
                 {"deleted", rows.deleted},
                 {"rejected", rows.rejected},
                 {"skipped", rows.skipped}}}};
  if (report.removed) json["removed"] = *report.removed;
  if (report.dry_run) json["dry_run"] = true;
  if (report.retries > 0) json["retries"] = report.retries;
  if (report.nulled_rows > 0) json["nulled_rows"] = report.nulled_rows;
  if (report.cut_times > 0) json["cut_times"] = report.cut_times;
  if (!report.rejects_file.empty()) json["rejects_file"] = report.rejects_file;
  if (!report.notes.empty()) json["notes"] = report.notes;
  if (report.plan) json["plan"] = PlanJson(*report.plan, report.dry_run);
  if (report.error) json["error"] = ErrorJson(*report.error);
  if (const auto& position = report.position) {
    json["position"] = {{"name", position->name}};
    if (!position->column.empty()) json["position"]["column"] = position->column;
    if (position->before) json["position"]["previous"] = *position->before;
    if (position->after) json["position"]["value"] = *position->after;
  }
  for (const Report& table : report.tables) {
    json["tables"].push_back({{"table", table.table}});
    json["tables"].back().update(ReportJson(table));
  }
  return json;
}

}  // namespace

int Report::ExitStatus() const {
  if (!error) return 0;
  if (!dry_run && std::ranges::any_of(tables, [](const Report& one) {
        return !one.error || one.ExitStatus() == 3;
      }))
    return 3;
  if (error->code() == Code::kUsage) return 2;
  return error->code() == Code::kOutcomeUnknown ? 3 : 1;
}

std::string Report::ToJson() const {
  return ReportJson(*this).dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace wharf
