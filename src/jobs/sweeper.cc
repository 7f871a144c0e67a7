#include "jobs/sweeper.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "base/settings.h"
#include "jobs/definition.h"
#include "jobs/places.h"
#include "jobs/runs.h"
#include "jobs/stored_sheet.h"

namespace wharf {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kDayMillis = 24 * 60 * 60 * 1000;

void PlanSweep(Catalog& catalog, int64_t object, int64_t due) {
  catalog.Change("REPLACE INTO chores (object, due_at) VALUES (?, ?)", {object, due});
}

class ExportOnly {
 public:
  ExportOnly(Catalog& catalog, const Object& workbook) : catalog_(catalog), id_(workbook.id) {
    for (Object& user : UsersOf(catalog, id_)) {
      for (const PlaceField& place : PlacesOf(user.kind, user.definition)) {
        if (MemberOf(*place.value, "id") != id_) continue;
        const bool is_job = user.kind == ObjectKind::kJob;
        readers_.push_back({user.id, place.sheet, TextOf(*place.value, "rest"), is_job,
                            is_job ? FollowsIncrements(user.definition)
                                   : IntakeOf(*place.fields) != Intake::kInactive});
      }
    }
  }

  void ForgetResults() {
    const std::vector<Json> results = catalog_.Rows(
        "SELECT *, EXISTS (SELECT 1 FROM deliveries WHERE result = run) AS is_awaited FROM results "
        "WHERE object = ? ORDER BY run DESC",
        {id_});
    const bool is_an_input = std::ranges::any_of(
        readers_, [](const Reader& reader) { return !reader.is_job && !reader.follows; });
    for (const Json& result : results) {
      if (result["is_awaited"] != 0 || (is_an_input && &result == results.data())) continue;
      if (result["was_exported"] != 0 || HasHadItsDay(result["made_at"]))
        catalog_.Change("DELETE FROM results WHERE run = ?", {result["run"]});
    }
  }

  void ForgetIncrements() {
    for (const Json& series : catalog_.Rows(
             "SELECT sheet, epoch FROM series WHERE object = ? AND NOT is_read_whole", {id_})) {
      const std::optional<int64_t> passed = PassedByAll(series);
      for (const Json& part : catalog_.Rows(
               "SELECT p.id, p.number, p.started_at, r.made_at FROM parts p LEFT JOIN results r "
               "USING (run) WHERE p.object = ? AND p.sheet = ? AND p.number > 0 ORDER BY p.number",
               {id_, series["sheet"]})) {
        if (passed ? part["number"] > *passed
                   : !HasHadItsDay(CountOf(part, "made_at", part["started_at"])))
          break;
        catalog_.Change("DELETE FROM parts WHERE id = ?", {part["id"]});
        catalog_.Change("UPDATE series SET has_gaps = 1 WHERE object = ? AND sheet = ?",
                        {id_, series["sheet"]});
      }
    }
  }

 private:
  struct Reader {
    int64_t object;
    std::string own_sheet;
    std::string read_sheet;
    bool is_job;
    /// Otherwise it needs every increment, each time.
    bool follows;
  };

  /// If not, it comes back then.
  bool HasHadItsDay(int64_t made_at) {
    if (made_at + kDayMillis <= NowMillis()) return true;
    PlanSweep(catalog_, id_, made_at + kDayMillis);
    return false;
  }

  /// The last increment that no reader needs any more. Nothing if it has no readers.
  std::optional<int64_t> PassedByAll(const Json& series) {
    std::optional<int64_t> passed;
    for (const Reader& reader : readers_) {
      if (series["sheet"] != reader.read_sheet) continue;
      const int64_t number =
          reader.follows
              ? catalog_.Number(
                    "SELECT number FROM marks WHERE object = ? AND sheet = ? AND epoch = ?",
                    {reader.object, reader.own_sheet, series["epoch"]})
              : 0;
      passed = std::min(passed.value_or(number), number);
    }
    return passed;
  }

  Catalog& catalog_;
  int64_t id_;
  std::vector<Reader> readers_;
};

void ApplyRetention(Catalog& catalog, const Object& object) {
  if (const int64_t kept = ResultsKept(object.definition); kept > 0) {
    catalog.Change(
        "DELETE FROM results WHERE run IN (SELECT run FROM results WHERE object = ? ORDER BY run "
        "DESC LIMIT -1 OFFSET ?)",
        {object.id, kept});
    catalog.Change(
        "DELETE FROM deliveries WHERE result IN (SELECT run FROM results WHERE object = ?)",
        {object.id});
  } else {
    ExportOnly workbook(catalog, object);
    workbook.ForgetIncrements();
    workbook.ForgetResults();
  }
  catalog.Change(
      "DELETE FROM parts WHERE object = ?1 AND number = 0 AND run NOT IN (SELECT run FROM results "
      "WHERE object = ?1)",
      {object.id});
}

/// Within its data folder.
std::set<fs::path> FilesInUse(Catalog& catalog, const Object& object) {
  std::set<fs::path> files;
  for (const Json& part : catalog.Rows("SELECT file FROM parts WHERE object = ?", {object.id}))
    files.insert(TextOf(part, "file"));
  if (object.kind == ObjectKind::kUpload) files.insert(TextOf(object.definition, "file"));
  return files;
}

void RemoveUnused(const fs::path& folder, const std::set<fs::path>& used) {
  const auto first = used.lower_bound(folder.filename());
  if (first == used.end() || first->parent_path() != folder.filename())
    return void(fs::remove_all(folder));
  for (const fs::directory_entry& file : fs::directory_iterator(folder)) {
    if (!used.contains(folder.filename() / file.path().filename())) fs::remove_all(file);
  }
}

/// False if it must be tried again.
bool SweepObject(Catalog& catalog, int64_t id) {
  const fs::path data = DataFolder(catalog, id);
  // A folder that is made after this is not looked at.
  std::error_code absent;
  const std::vector<fs::directory_entry> folders(fs::directory_iterator(data, absent), {});
  Catalog::Transaction transaction(catalog);
  const std::optional<Object> object = FindObject(catalog, id);
  if (object && !object->HasResults()) return true;
  if (object) ApplyRetention(catalog, *object);
  const std::set<fs::path> used = object ? FilesInUse(catalog, *object) : std::set<fs::path>();
  const int64_t running =
      catalog.Number("SELECT id FROM runs WHERE object = ? AND status = 'running'", {id});
  transaction.Commit();

  const std::optional<File> lock = LockData(catalog, id, LOCK_EX | LOCK_NB);
  if (!lock) return false;
  for (const fs::path& folder : folders | std::views::transform(&fs::directory_entry::path)) {
    if (fs::exists(folder) && !folder.filename().string().starts_with(fmt::format("{}-", running)))
      RemoveUnused(folder, used);
  }
  if (!object) {
    fs::remove_all(data);
    fs::remove_all(RunsFolder(catalog, id));
  }
  return true;
}

/// The job of a command goes with it, unless it has run since.
void ForgetCommands(Catalog& catalog, int64_t ended_before) {
  const std::vector<Json> commands = catalog.Rows(
      "SELECT c.object FROM runs r JOIN commands c ON c.run = r.id WHERE r.ended_at < ? AND r.id = "
      "(SELECT max(id) FROM runs WHERE object = c.object) LIMIT 2000",
      {ended_before});
  if (commands.empty()) return;
  Catalog::Transaction transaction(catalog);
  for (const Json& command : commands) {
    PlanSweep(catalog, command["object"], 0);
    catalog.Change("DELETE FROM objects WHERE id = ?", {command["object"]});
  }
  transaction.Commit();
}

}  // namespace

std::optional<File> LockSweeps(const Catalog& catalog, int operation) {
  File lock = File::Open(catalog.home() / "sweep.lock", O_RDWR | O_CREAT);
  if (flock(lock.fd(), operation) != 0) return std::nullopt;
  return lock;
}

void PlanSweeps(Catalog& catalog, int64_t object) {
  PlanSweep(catalog, object, 0);
  catalog.Change("REPLACE INTO chores (object, due_at) SELECT input, 0 FROM uses WHERE object = ?",
                 {object});
}

void Sweep(Catalog& catalog) {
  const std::vector<Json> chores =
      catalog.Rows("SELECT id, object FROM chores WHERE due_at <= ?", {NowMillis()});
  if (chores.empty()) return;
  const std::optional<File> lock = LockSweeps(catalog, LOCK_SH | LOCK_NB);
  if (!lock) return;
  Json done = Json::array();
  for (const Json& chore : chores) {
    if (SweepObject(catalog, chore["object"])) done.push_back(chore["id"]);
  }
  catalog.Change("DELETE FROM chores WHERE id IN (SELECT value FROM json_each(?))", {done});
}

void ForgetOldRuns(Catalog& catalog) {
  constexpr uint64_t kUsualDays = 90;
  const auto days = static_cast<int64_t>(
      std::min<uint64_t>(CountSetting("runs.keep-days", kUsualDays, 1), INT32_MAX));
  const int64_t cutoff = NowMillis() - days * kDayMillis;
  ForgetCommands(catalog, cutoff);
  const std::vector<Json> runs = catalog.Rows(
      "SELECT id, object FROM runs r WHERE ended_at < ? AND id < (SELECT max(id) FROM runs WHERE "
      "object = r.object AND status = 'done') LIMIT 2000",
      {cutoff});
  if (runs.empty()) return;
  for (const Json& run : runs) {
    for (const RunFile kind : {RunFile::kLog, RunFile::kRejects, RunFile::kProgress})
      fs::remove(PathOf(catalog, run["object"], run["id"], kind));
  }
  catalog.Change("DELETE FROM runs WHERE id IN (SELECT value ->> 'id' FROM json_each(?))",
                 {Json(runs)});
}

}  // namespace wharf
