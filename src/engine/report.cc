#include "engine/report.h"

#include <nlohmann/json.hpp>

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

}  // namespace

int Report::ExitStatus() const {
  if (!error) return 0;
  if (error->code() == Code::kUsage) return 2;
  return error->code() == Code::kOutcomeUnknown ? 3 : 1;
}

std::string Report::ToJson() const {
  Json json = {{"status", error ? "failed" : "done"},
               {"seconds", std::round(seconds * 1000) / 1000},
               {"rows",
                {{"read", rows.read},
                 {"written", rows.written},
                 {"unchanged", rows.unchanged},
                 {"deleted", rows.deleted},
                 {"rejected", rows.rejected},
                 {"skipped", rows.skipped}}}};
  if (removed) json["removed"] = *removed;
  if (dry_run) json["dry_run"] = true;
  if (retries > 0) json["retries"] = retries;
  if (nulled_rows > 0) json["nulled_rows"] = nulled_rows;
  if (cut_times > 0) json["cut_times"] = cut_times;
  if (!rejects_file.empty()) json["rejects_file"] = rejects_file;
  if (!notes.empty()) json["notes"] = notes;
  if (plan) json["plan"] = PlanJson(*plan, dry_run);
  if (error) json["error"] = ErrorJson(*error);
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace wharf
