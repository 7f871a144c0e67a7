#include "jobs/runs.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <array>

#include "base/settings.h"
#include "base/strings.h"
#include "engine/report.h"
#include "jobs/definition.h"
#include "jobs/sweeper.h"

namespace wharf {
namespace {

namespace fs = std::filesystem;

constexpr const char* kSummary =
    "SELECT r.id, r.object, o.path, o.kind, r.status, r.cause, r.user, r.queued_at, r.started_at, "
    "r.ended_at, r.rows, r.rejected FROM runs r CROSS JOIN objects o ON o.id = r.object WHERE ";
constexpr auto kStatuses = std::to_array<std::string_view>(
    {"queued", "running", "done", "failed", "cancelled", "unknown"});

Json HostOf(const RunOrder& order) { return order.host.empty() ? Json() : Json(order.host); }

void EnqueueFollowers(Catalog& catalog, const Object& object, const Json& run) {
  if (!object.HasResults()) return;
  const bool is_export_only = ResultsKept(object.definition) == 0;
  for (const Object& user : UsersOf(catalog, object.id)) {
    const bool must_export = is_export_only && user.kind == ObjectKind::kJob;
    if (must_export)
      catalog.Change("INSERT INTO deliveries (job, result) VALUES (?, ?)", {user.id, run["id"]});
    if (must_export || ScheduleOf(user.definition).follows_inputs)
      Enqueue(catalog, user.id,
              {.cause = "trigger",
               .host = TextOf(run, "host"),
               .origin = CountOf(run, "origin", run["id"])});
  }
}

void QueueNotices(Catalog& catalog, const Object& object, int64_t run, std::string_view status) {
  if (status == "cancelled") return;
  for (const Json& recipient :
       MemberOf(MemberOf(object.definition, "notify"), status == "done" ? "success" : "failure"))
    catalog.Change("INSERT INTO outbox (run, recipient, due_at) VALUES (?, ?, 0)",
                   {run, ToText(recipient)});
}

void SettleDead(Catalog& catalog, int64_t id, const File& log) {
  Catalog::Transaction transaction(catalog);
  const Json run = catalog.Row("SELECT * FROM runs WHERE id = ? AND status = 'running'", {id});
  if (run.is_null()) return;
  ExportRequest request;
  ApplyOptions(LoadObject(catalog, run["object"]).definition, request);
  const bool was_committing = run["is_committing"] != 0;
  const bool can_repeat = !was_committing && run["is_cancelled"] == 0;
  // The server may have died in starting it. That is no try, unless it keeps happening.
  constexpr uint64_t kMostFalseStarts = 3;
  const bool had_begun = fs::remove(PathOf(catalog, run["object"], id, RunFile::kProgress));
  if (can_repeat && !had_begun && run["tries"] <= request.retries + kMostFalseStarts) {
    catalog.Change("UPDATE runs SET status = 'queued' WHERE id = ?", {id});
  } else if (can_repeat && run["tries"] <= request.retries) {
    WriteLog(log, "Its process has died, so it is tried again.");
    catalog.Change("UPDATE runs SET status = 'queued', not_before = ? WHERE id = ?",
                   {NowMillis() + request.retry_delay.count(), id});
  } else {
    const Error error = was_committing ? Error(Code::kOutcomeUnknown,
                                               "its process died while it was committing, so the "
                                               "target holds either the old rows or the new")
                                       : Error(Code::kUnavailable,
                                               "its process died before it had changed anything");
    WriteLog(log, fmt::format("error: {}", error.what()));
    EndRun(catalog, id, Ending::Failure(error));
  }
  transaction.Commit();
}

Json VisibleRun(Catalog& catalog, const Caller& caller, int64_t id, Right right) {
  Json run = catalog.Row(std::string(kSummary) + "r.id = ?", {id});
  if (run.is_null() || !caller.May(Right::kView, run["path"]))
    throw Error(Code::kNotFound, "run {} does not exist", id);
  caller.Require(right, run["path"]);
  return run;
}

}  // namespace

fs::path PathOf(const Catalog& catalog, int64_t object, int64_t run, RunFile kind) {
  constexpr auto kEndings = std::to_array<std::string_view>({"log", "rejects.jsonl", "progress"});
  return RunsFolder(catalog, object) /
         fmt::format("{}.{}", run, kEndings.at(std::to_underlying(kind)));
}

File OpenLog(const Catalog& catalog, int64_t object, int64_t run) {
  fs::create_directories(RunsFolder(catalog, object));
  return File::Open(PathOf(catalog, object, run, RunFile::kLog), O_WRONLY | O_CREAT | O_APPEND);
}

void WriteLog(const File& log, std::string_view text) {
  const std::string time = IsoTime(CurrentTime());
  try {
    for (const std::string& line : Split(text, '\n')) {
      if (!line.empty()) log.Write(fmt::format("{} {}\n", time, line));
    }
  } catch (const Error& error) {
    // A line that is lost must not change how a run ends: its rows may have been committed.
    if (error.code() != Code::kIo) throw;
  }
}

void AppendAndRemove(const std::string& from, const std::string& to) {
  if (std::error_code absent; fs::file_size(from, absent) > 0 && !absent) {
    const File source = File::Open(from, O_RDONLY);
    const File target = File::Open(to, O_WRONLY | O_CREAT | O_APPEND);
    std::string block(kMiB, '\0');
    // Unlike `ReadSome`, this goes on for a run that is being stopped.
    for (uint64_t at = 0; at < source.Size(); at += block.size())
      target.Write({block.data(), source.ReadAt(at, block)});
    target.Sync();
  }
  fs::remove(from);
}

int64_t Enqueue(Catalog& catalog, int64_t object, const RunOrder& order) {
  Catalog::Transaction transaction(catalog);
  // The runs of an object start in order, and there may be no server to start the earlier ones.
  if (!order.host.empty())
    catalog.Change(
        "UPDATE runs SET host = ?, not_before = 0 WHERE object = ? AND status = 'queued' AND host "
        "IS NULL",
        {order.host, object});
  int64_t id = catalog.Number(
      "SELECT id FROM runs WHERE object = ? AND status = 'queued' AND host IS ? AND arguments = ? "
      "AND cause = ?",
      {object, HostOf(order), order.arguments, order.cause});
  if (id == 0) {
    id = catalog.Number(
        "INSERT INTO runs (object, status, cause, user, origin, host, arguments, queued_at) VALUES "
        "(?, 'queued', ?, nullif(?, ''), nullif(?, 0), ?, ?, ?) RETURNING id",
        {object, order.cause, order.user, order.origin, HostOf(order), order.arguments,
         NowMillis()});
  }
  transaction.Commit();
  return id;
}

int64_t Submit(Catalog& catalog, const Caller& caller, int64_t object, const Json& arguments,
               const std::string& host) {
  constexpr uint64_t kUsualQueue = 1000;
  RequireOnly(arguments, {"reset", "assume"}, "a run");
  RunOrder order = {.user = caller.name(), .host = host};
  if (FlagOf(arguments, "reset")) order.arguments["reset"] = true;
  if (const std::string assume = TextOf(arguments, "assume"); !assume.empty()) {
    if (assume != "arrived" && assume != "lost")
      throw Error(Code::kUsage, "assume takes arrived or lost");
    order.arguments["assume"] = assume;
  }
  Catalog::Transaction transaction(catalog);
  const Object found = caller.Load(catalog, object, Right::kRun);
  if (!order.arguments.empty()) caller.Require(Right::kEdit, found.path);
  if (!found.CanRun())
    throw Error(Code::kUsage, "{} is a {}, which does not run", found.path, KindName(found.kind));
  const int64_t run = Enqueue(catalog, object, order);
  const uint64_t most = CountSetting("server.max-queued", kUsualQueue, 1);
  if (host.empty() &&
      std::cmp_greater(catalog.Number("SELECT count(*) FROM runs WHERE status = 'queued'"), most))
    throw Error(Code::kUnavailable, "{} runs are waiting already", most)
        .Hint("try again later, or raise server.max-queued");
  transaction.Commit();
  return run;
}

void EnqueueDue(Catalog& catalog) {
  const Time now = CurrentTime();
  const Catalog::Values until = {now.time_since_epoch().count()};
  if (catalog.Number("SELECT id FROM objects WHERE next_run_at <= ? LIMIT 1", until) == 0) return;
  Catalog::Transaction transaction(catalog);
  for (const Object& object :
       SelectObjects(catalog, "SELECT * FROM objects WHERE next_run_at <= ? LIMIT 500", until)) {
    Enqueue(catalog, object.id, {.cause = "schedule"});
    catalog.Change("UPDATE objects SET next_run_at = ? WHERE id = ?",
                   {NextRunAfter(object.definition, now), object.id});
  }
  transaction.Commit();
}

Ending Ending::Failure(const Error& error) {
  return {Json::parse(Report{.error = error}.ToJson()), error.code() == Code::kOutcomeUnknown};
}

void EndRun(Catalog& catalog, int64_t run, const Ending& ending, std::string_view from) {
  Catalog::Transaction transaction(catalog);
  const Json row = catalog.Row("SELECT * FROM runs WHERE id = ? AND status = ?", {run, from});
  if (row.is_null()) return;
  const Object object = LoadObject(catalog, row["object"]);
  const Json& error = MemberOf(ending.report, "error");
  const std::string_view status = error.is_null()            ? "done"
                                  : ending.is_partial        ? "unknown"
                                  : row["is_cancelled"] != 0 ? "cancelled"
                                                             : "failed";
  PlanSweeps(catalog, object.id);
  if (status == "failed" && error["code"] == CodeName(Code::kCancelled)) {
    // Nobody has cancelled it, so the server or the machine is being stopped.
    catalog.Change("UPDATE runs SET status = 'queued', is_committing = 0 WHERE id = ?", {run});
    return transaction.Commit();
  }
  const Json& rows = ending.report["rows"];
  catalog.Change(
      "UPDATE runs SET status = ?, ended_at = ?, rows = ?, rejected = ?, report = ? WHERE id = ?",
      {status, NowMillis(), rows["written"], rows["rejected"], ending.report, run});
  if (status == "done") {
    if (ending.record) ending.record();
    EnqueueFollowers(catalog, object, row);
  }
  if (status == "unknown")
    catalog.Change(
        "UPDATE deliveries SET is_in_doubt = 1 WHERE job = ?1 AND result = (SELECT min(result) "
        "FROM deliveries WHERE job = ?1)",
        {object.id});
  QueueNotices(catalog, object, run, status);
  // First, since nothing would remove it after a kill just past the commit.
  fs::remove(PathOf(catalog, object.id, run, RunFile::kProgress));
  transaction.Commit();
}

void SettleDeadRuns(Catalog& catalog) {
  for (const Json& run : catalog.Rows("SELECT id, object FROM runs WHERE status = 'running'")) {
    const File log = OpenLog(catalog, run["object"], run["id"]);
    if (flock(log.fd(), LOCK_EX | LOCK_NB) == 0) SettleDead(catalog, run["id"], log);
  }
  for (const Json& run : catalog.Rows(
           "SELECT DISTINCT host FROM runs WHERE status = 'queued' AND host IS NOT NULL")) {
    const File host(open(TextOf(run, "host").c_str(), O_RDONLY | O_CLOEXEC), "");
    if (host.fd() < 0 || flock(host.fd(), LOCK_SH | LOCK_NB) == 0)
      catalog.Change("UPDATE runs SET host = NULL WHERE status = 'queued' AND host = ?",
                     {run["host"]});
  }
}

void CancelIfActive(Catalog& catalog, int64_t run) {
  Catalog::Transaction transaction(catalog);
  catalog.Change("UPDATE runs SET is_cancelled = 1 WHERE id = ? AND ended_at IS NULL", {run});
  EndRun(catalog, run, Ending::Failure(Error(Code::kCancelled, "cancelled before it began")),
         "queued");
  transaction.Commit();
}

void Cancel(Catalog& catalog, const Caller& caller, int64_t run) {
  if (HasEnded(VisibleRun(catalog, caller, run, Right::kRun)))
    throw Error(Code::kRefused, "run {} has ended already", run);
  CancelIfActive(catalog, run);
}

Json ListRuns(Catalog& catalog, const Caller& caller, const RunFilter& filter) {
  if (!filter.status.empty() && !std::ranges::contains(kStatuses, filter.status))
    throw Error(Code::kUsage, "status takes queued, running, done, failed, cancelled or unknown");
  std::string sql = kSummary + VisibleSql("o.path", "?1") + " AND r.id < ?2";
  if (filter.object != 0) sql += " AND r.object = ?3";
  if (!filter.status.empty()) sql += " AND r.status = ?4";
  if (!filter.search.empty())
    sql +=
        " AND instr(lower(o.path || coalesce(' ' || (SELECT name FROM commands WHERE run = r.id), "
        "'')), lower(?6))";
  if (!filter.tag.empty())
    sql += " AND ?7 IN (SELECT value FROM json_each(o.definition, '$.tags'))";
  std::vector<Json> items =
      catalog.Rows(sql + " ORDER BY r.id DESC LIMIT ?5",
                   {caller.VisibleFolders(), filter.before == 0 ? INT64_MAX : filter.before,
                    filter.object, filter.status, filter.limit, filter.search, filter.tag});
  for (Json& item : items) SpellTimes(item, {"queued_at", "started_at", "ended_at"});
  Json page = Json::object();
  if (!items.empty() && std::ssize(items) == filter.limit) page["next"] = items.back()["id"];
  page["items"] = std::move(items);
  return page;
}

Json DescribeRun(Catalog& catalog, const Caller& caller, int64_t run) {
  Json found = VisibleRun(catalog, caller, run, Right::kView);
  SpellTimes(found, {"queued_at", "started_at", "ended_at"});
  if (HasEnded(found))
    found["report"] =
        StoredJson(catalog.Row("SELECT report FROM runs WHERE id = ?", {run})["report"]);
  if (found["status"] != "running") return found;
  const File file(
      open(PathOf(catalog, found["object"], run, RunFile::kProgress).c_str(), O_RDONLY | O_CLOEXEC),
      "");
  std::string text(kKiB, '\0');
  text.resize(file.fd() < 0 ? 0 : file.ReadAt(0, text));
  if (Json progress = Json::parse(text, nullptr, false); progress.is_object())
    found["progress"] = std::move(progress);
  return found;
}

bool HasEnded(const Json& described) {
  return described["status"] != "queued" && described["status"] != "running";
}

fs::path FileOfRun(Catalog& catalog, const Caller& caller, int64_t run, RunFile kind) {
  return PathOf(catalog,
                VisibleRun(catalog, caller, run,
                           kind == RunFile::kRejects ? Right::kDownload : Right::kView)["object"],
                run, kind);
}

}  // namespace wharf
