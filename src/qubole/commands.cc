#include "qubole/commands.h"

#include <algorithm>
#include <array>

#include "base/random_id.h"
#include "base/strings.h"
#include "jobs/editing.h"
#include "jobs/runs.h"
#include "qubole/command_job.h"
#include "qubole/conventions.h"
#include "qubole/macro_time.h"

namespace wharf::qubole {
namespace {

constexpr std::string_view kStatus = R"(CASE r.status WHEN 'queued' THEN 'waiting'
  WHEN 'running' THEN iif(r.is_cancelled, 'cancelling', 'running')
  WHEN 'failed' THEN 'error' WHEN 'unknown' THEN 'error' ELSE r.status END)";

/// Parameter 1 is for `Caller::VisibleFolders`.
std::string Query() {
  return fmt::format(
      "SELECT c.*, {} AS status, r.queued_at, r.started_at, r.ended_at, r.rows, r.report -> "
      "'error' AS error, coalesce(o.definition -> 'tags', '[]') AS job_tags "
      "FROM commands c CROSS JOIN runs r ON r.id = c.run "
      "CROSS JOIN objects o ON o.id = c.object WHERE {}",
      kStatus, VisibleSql("o.path", "?1"));
}

Json Seconds(const Json& millis) {
  return millis.is_null() ? millis : Json(millis.get<int64_t>() / 1000);
}
std::string Spelled(const Json& millis) {
  return MacroTime{Time(std::chrono::milliseconds(millis.get<int64_t>()))}.Strftime("%FT%TZ");
}

Json Presented(const Json& row) {
  const Json request = StoredJson(row["request"]);
  Json command = Json::object();
  for (const char* field :
       {"schema", "hive_table", "partition_spec", "export_dir", "fields_terminated_by", "db_table",
        "db_update_mode", "db_update_keys", "additional_options", "customer_cluster_label"})
    command[field] = MemberOf(request, field);
  for (const char* field : {"mode", "dbtap_id", "retry", "retry_delay"})
    command[field] = CountOf(request, field, 0);
  command["use_customer_cluster"] = FlagOf(request, "use_customer_cluster");
  const std::string resource = "commands/" + ToText(row["run"]);
  const Json macros = StoredJson(row["macros"]);
  return {{"id", row["run"]},
          {"status", row["status"]},
          {"command_type", "DbExportCommand"},
          {"command_source", "API"},
          {"command", command},
          {"name", row["name"]},
          {"tags", TextsOf({{"tags", StoredJson(row["job_tags"])}}, "tags")},
          {"label", row["label"]},
          {"user_id", row["user"]},
          {"can_notify", FlagOf(request, "can_notify")},
          {"timeout", CountOf(request, "timeout", kUsualTimeout)},
          {"progress", row["ended_at"].is_null() ? 0 : 100},
          {"created_at", Spelled(row["queued_at"])},
          {"nominal_time", Spelled(row["nominal_time"])},
          {"submit_time", Seconds(row["queued_at"])},
          {"start_time", Seconds(row["started_at"])},
          {"end_time", Seconds(row["ended_at"])},
          {"resolved_macros", macros.empty() ? Json() : row["macros"]},
          {"num_result_dir", 0},
          {"qlog", nullptr},
          {"meta_data",
           {{"logs_resource", resource + "/logs"}, {"results_resource", resource + "/results"}}},
          {"rows", row["rows"]},
          {"error", StoredJson(row["error"])}};
}

std::vector<std::string> WantedStatuses(const Json& parameters) {
  constexpr auto kKnown = std::to_array<std::string_view>(
      {"waiting", "running", "cancelling", "done", "error", "cancelled"});
  std::vector<std::string> statuses = ItemsOf(parameters, "status");
  for (std::string& status : statuses) {
    if (status == "success") status = "done";
    if (status == "failed") status = "error";
    if (!std::ranges::contains(kKnown, status))
      throw Error(Code::kUsage, "status cannot be {}", Quoted(status));
  }
  return statuses;
}

/// The conditions of a query, with their values.
class Filter {
 public:
  explicit Filter(const Caller& caller) : values_(1, caller.VisibleFolders()) {}

  /// `condition` has one `?`.
  void Add(std::string_view condition, Json value) {
    values_.push_back(std::move(value));
    sql_ += " AND " + ReplaceAll(condition, "?", fmt::format("?{}", values_.size()));
  }
  /// Does nothing for no `items`.
  void AddAnyOf(std::string_view expression, const std::vector<std::string>& items) {
    if (!items.empty())
      Add(fmt::format("CAST({} AS TEXT) IN (SELECT value FROM json_each(?))", expression), items);
  }
  std::vector<Json> Rows(Catalog& catalog, const std::string& ending) const {
    return catalog.Rows(sql_ + ending, values_);
  }

 private:
  std::string sql_ = Query();
  Catalog::Values values_;
};

/// Both ends count, and a day as a whole.
void AddDates(const Json& parameters, Filter& filter) {
  constexpr int kUsualDays = 30;
  const auto given = [&](const std::string& field, const MacroTime& usual) {
    const std::string text = TextOf(parameters, field);
    return text.empty() ? usual : Within(field, [&] { return MacroTime::Parse(text, ""); });
  };
  MacroTime end = given("end_date", {CurrentTime()});
  MacroTime usual_start = end;
  usual_start.Add(-kUsualDays, "days");
  if (parameters.contains("start_date") || !parameters.contains("command_id"))
    filter.Add("r.queued_at >= ?",
               given("start_date", usual_start).time.time_since_epoch().count());
  end.EndOf(TextOf(parameters, "end_date").contains(':') ? "second" : "day");
  filter.Add("r.queued_at <= ?", end.time.time_since_epoch().count());
}

}  // namespace

int64_t SubmitCommand(Catalog& catalog, const Caller& caller, const Json& command,
                      const Json& macros, Time nominal_time) {
  Catalog::Transaction transaction(catalog);
  const CommandJob job = TranslateCommand(catalog, caller, command, macros);
  // It has no rows in `uses`, so that the history keeps no connection from being removed.
  Object object = Resolved(
      catalog, caller,
      {ObjectKind::kJob, fmt::format("{}/{}", kCommandsFolder, RandomId()), job.definition},
      ServerBase(catalog));
  StoreObject(catalog, object);
  const int64_t run = Submit(catalog, caller, object.id, Json::object());
  if (const std::string path = fmt::format("{}/{}", kCommandsFolder, run);
      !FindObjectAt(catalog, path))
    MoveObject(catalog, object, path);
  const bool is_on_cluster = FlagOf(command, "use_customer_cluster");
  // The column `tags` is not read: a command's tags are its job's.
  catalog.Change("INSERT INTO commands VALUES (?, ?, ?, nullif(?, ''), '[]', ?, ?, ?, ?)",
                 {run, object.id, caller.id(), TextOf(command, "name"),
                  TextOf(command, is_on_cluster ? "customer_cluster_label" : "label", "default"),
                  command, macros, nominal_time.time_since_epoch().count()});
  const File log = OpenLog(catalog, object.id, run);
  for (const std::string& note : job.notes) WriteLog(log, "note: " + note);
  transaction.Commit();
  return run;
}

Json DescribeCommand(Catalog& catalog, const Caller& caller, int64_t id) {
  Filter filter(caller);
  filter.Add("c.run = ?", id);
  const std::vector<Json> rows = filter.Rows(catalog, "");
  if (rows.empty()) throw Error(Code::kNotFound, "command {} does not exist", id);
  return Presented(rows.front());
}

Json ListCommands(Catalog& catalog, const Caller& caller, const Json& parameters) {
  constexpr int64_t kUsualSize = 10;
  const Paging paging(parameters, kUsualSize);
  Filter filter(caller);
  const std::string all_users = LowerAscii(TextOf(parameters, "all_users", "0"));
  if ((all_users == "0" || all_users == "false") && !parameters.contains("qbol_user_id"))
    filter.Add("c.user = ?", caller.id());
  AddDates(parameters, filter);
  filter.AddAnyOf(kStatus, WantedStatuses(parameters));
  for (const auto& [parameter, expression] :
       std::initializer_list<std::pair<const char*, const char*>>{
           {"command_id", "c.run"},
           {"qbol_user_id", "c.user"},
           {"cluster_label", "c.label"},
           {"command_type", "'DbExportCommand'"},
           {"command_source", "'API'"},
           {"session_id", "NULL"}})
    filter.AddAnyOf(expression, ItemsOf(parameters, parameter));
  if (parameters.contains("name")) filter.Add("c.name = ?", parameters["name"]);
  for (const char* parameter : {"tags", "tag"}) {
    if (const std::vector<std::string> tags = ItemsOf(parameters, parameter); !tags.empty())
      filter.Add(
          "EXISTS (SELECT 1 FROM json_each(o.definition, '$.tags') JOIN json_each(?) USING "
          "(value))",
          tags);
  }
  std::vector<Json> items = filter.Rows(catalog, " ORDER BY c.run DESC" + paging.Sql());
  std::ranges::transform(items, items.begin(), Presented);
  return paging.Page("commands", std::move(items));
}

Json KillCommand(Catalog& catalog, const Caller& caller, int64_t id) {
  Catalog::Transaction transaction(catalog);
  const Json before = DescribeCommand(catalog, caller, id);
  const bool is_committing =
      catalog.Number("SELECT is_committing FROM runs WHERE id = ?", {id}) != 0;
  const bool has_ended = !before["end_time"].is_null();
  if (!has_ended && !is_committing) Cancel(catalog, caller, id);
  Json reply = DescribeCommand(catalog, caller, id);
  transaction.Commit();
  reply["kill_succeeded"] = !has_ended && !is_committing;
  reply["result"] = has_ended       ? "it has ended already"
                    : is_committing ? "it is committing"
                                    : "it rolls back";
  return reply;
}

}  // namespace wharf::qubole
