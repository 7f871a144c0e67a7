#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "base/cancel.h"
#include "base/private_folder.h"
#include "base/room.h"
#include "base/settings.h"
#include "base/strings.h"
#include "base/terminal_text.h"
#include "base/units.h"
#include "cli/verbs.h"
#include "jobs/dispatcher.h"
#include "jobs/errands.h"
#include "jobs/library.h"
#include "jobs/notifier.h"
#include "jobs/sweeper.h"
#include "jobs/worker.h"
#include "server/errand_process.h"
#include "server/serve.h"

namespace wharf::cli {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

void PrintEnded(Catalog& catalog, const Json& run) {
  std::string text = fmt::format("{} {}, run {}: {}\n", TextOf(run, "kind"), TextOf(run, "path"),
                                 CountOf(run, "id", 0), TextOf(run, "status"));
  const fs::path log = FileOfRun(catalog, {}, run["id"], RunFile::kLog);
  for (const std::string& line : Split(fs::exists(log) ? ReadFile(log) : "", '\n')) {
    if (!line.empty()) text += fmt::format("  {}\n", line.substr(line.find(' ') + 1));
  }
  // The log may have had no room for it.
  if (const Json& error = MemberOf(run["report"], "error");
      !error.is_null() && !text.contains("error: "))
    text += fmt::format("  error: {}\n", Printable(TextOf(error, "message")));
  if (CountOf(run, "rejected", 0) > 0)
    text += fmt::format("  wharf rejects {} prints the invalid rows.\n", CountOf(run, "id", 0));
  File::Inherited(run["status"] == "done" ? STDOUT_FILENO : STDERR_FILENO, "the terminal")
      .Write(text);
}

int Run(const Json& given) {
  Catalog catalog;
  const int64_t object = IdAt(catalog, given["path"]);
  if (FlagOf(given, "dry-run")) {
    if (FlagOf(given, "reset") || given.contains("assume"))
      throw Error(Code::kUsage, "--dry-run does not go with --reset or --assume");
    const Ending ending = RehearseJob(catalog, {}, {{"object", object}});
    Print(FlagOf(given, "json") ? ToText(ending.report) + "\n" : ending.summary);
    return static_cast<int>(ending.report.contains("error"));
  }
  const Json arguments = {{"reset", FlagOf(given, "reset")}, {"assume", MemberOf(given, "assume")}};
  if (FlagOf(given, "queue")) {
    Print(fmt::format("{}\n", Submit(catalog, {}, object, arguments)));
    return 0;
  }
  const std::vector<Json> runs = RunHere(catalog, {object}, arguments, given);
  Json report = runs.front()["report"];
  report["runs"] = runs;
  if (FlagOf(given, "json")) Print(ToText(report) + "\n");
  return ExitStatusOf(runs);
}

int PrintFile(const Json& given, RunFile kind) {
  Catalog catalog;
  const int64_t run = CountOf(given, "run", 0);
  const fs::path path = FileOfRun(catalog, {}, run, kind);
  std::string block(kMiB, '\0');
  for (uint64_t at = 0;;) {
    const bool is_last_look = !FlagOf(given, "follow") || HasEnded(DescribeRun(catalog, {}, run));
    const size_t count = fs::exists(path) ? File::Open(path, O_RDONLY).ReadAt(at, block) : 0;
    Print({block.data(), count});
    at += count;
    if (count == 0 && is_last_look) return 0;
    if (count == 0) Pause(200ms);
  }
}

int ListRunsOf(const Json& given) {
  Catalog catalog;
  SettleDeadRuns(catalog);
  const RunFilter filter = {given.contains("path") ? IdAt(catalog, given["path"]) : 0,
                            TextOf(given, "status"), 0, CountOf(given, "limit", 20)};
  return PrintItems(
      given, ListRuns(catalog, {}, filter)["items"],
      {"id", "path", "status", "cause", "started_at", "ended_at", "rows", "rejected"});
}

int Serve(const Json& given) {
  constexpr uint64_t kUsualPort = 8470;
  const auto option = [&](const std::string& name, const char* usual = "") {
    return TextOf(given, name, Setting("server." + name).value_or(usual));
  };
  const int64_t port =
      CountOf(given, "port", static_cast<int64_t>(CountSetting("server.port", kUsualPort, 0)));
  const server::ServeOptions options = {option("host", "127.0.0.1"), static_cast<int>(port),
                                        TextsOf(given, "allow-path"), option("tls-cert"),
                                        option("tls-key")};
  if (port < 0 || port > UINT16_MAX) throw Error(Code::kUsage, "--port must be from 0 to 65535");
  if (options.certificate.empty() != options.key.empty())
    throw Error(Code::kUsage, "--tls-cert and --tls-key go together");
  if (given.contains("apply")) ApplyFile({{"file", given["apply"]}, {"run", FlagOf(given, "run")}});
  server::Serve(options);
  return 0;
}

/// Whether an active run ends without another being submitted. If it is held for inputs that will
/// not come, it is cancelled.
bool WillEnd(Catalog& catalog, int64_t run, bool is_held, bool has_failed) {
  const bool is_given_up = StopRequested() || (is_held && has_failed);
  if (is_given_up) CancelIfActive(catalog, run);
  return is_given_up || !is_held;
}

void DoChores(Catalog& catalog) {
  try {
    Sweep(catalog);
    SendNotices(catalog);
  } catch (const Error& error) {
    // The runs have ended as they have, and the next command does these chores.
    if (!IsForLackOfRoom(error)) throw;
  }
}

}  // namespace

std::vector<Json> RunHere(Catalog& catalog, std::vector<int64_t> objects, const Json& arguments,
                          const Json& given) {
  // Or the run might be queued, reported as failed, and then made by a server.
  if (IsDiskFull(catalog.home()))
    throw NoRoomFor("the files of a run in " + catalog.home().string());
  const PrivateFolder host(ScratchFolder(catalog));
  SettleDeadRuns(catalog);
  int64_t own = 0;
  const auto submit_next = [&] {
    const int64_t run = Submit(catalog, {}, objects.front(), arguments, host.path());
    if (own == 0) {
      own = run;
    } else {
      // With one origin, a follower waits for what any of them has triggered.
      catalog.Change("UPDATE runs SET origin = ? WHERE id = ?", {own, run});
    }
  };
  submit_next();

  Dispatcher dispatcher(host.path());
  std::vector<Json> ended;
  for (bool is_busy = true; is_busy;) {
    dispatcher.Step(objects);
    is_busy = !dispatcher.IsIdle();
    for (const Json& row :
         catalog.Rows("SELECT id, object FROM runs WHERE host = ? ORDER BY id", {host.path()})) {
      if (std::ranges::any_of(ended, [&](const Json& run) { return run["id"] == row["id"]; }))
        continue;
      const Json run = DescribeRun(catalog, {}, row["id"]);
      if (!HasEnded(run)) {
        is_busy |= WillEnd(catalog, run["id"], dispatcher.Reads(row["object"], objects),
                           ExitStatusOf(ended) != 0);
        continue;
      }
      // What reads it is held until it has succeeded.
      if (run["status"] == "done") std::erase(objects, row["object"].get<int64_t>());
      // One that has just ended may have triggered others.
      is_busy = true;
      if (!FlagOf(given, "json")) PrintEnded(catalog, run);
      ended.insert(run["id"] == own ? ended.begin() : ended.end(), run);
      dispatcher.Wake();
    }
    if (is_busy) {
      dispatcher.Wait(100ms);
    } else if (!objects.empty() && ExitStatusOf(ended) == 0 && !StopRequested()) {
      submit_next();
      is_busy = true;
    }
  }
  if (ended.empty()) throw Error(Code::kNotFound, "it was removed before it could run");
  DoChores(catalog);
  return ended;
}

int ExitStatusOf(std::span<const Json> runs) {
  int worst = 0;
  for (const Json& run : runs)
    worst = std::max(worst, run["status"] == "done" ? 0 : run["status"] == "unknown" ? 3 : 1);
  return worst;
}

std::vector<Verb> RunVerbs() {
  return {
      {"serve",
       "",
       "Serve the REST API, and keep the schedules.",
       {{"port", "N", "Default: 8470. With 0, any that is free."},
        {"host", "ADDRESS", "Default: 127.0.0.1."},
        {"allow-path", "FOLDER...",
         "A folder that the server's users may read and write. Repeats."},
        {"tls-cert", "FILE", "A certificate with its chain, as PEM."},
        {"tls-key", "FILE", "Its key."},
        {"apply", "FILE", "Apply this YAML file first."},
        {"run", "", "And run what it defines."}},
       Serve},
      {"run",
       "PATH",
       "Run a workbook, import or job without a server, and then all that it triggers.",
       {{"reset", "", "Drop its increments or its position, and start over."},
        {"assume", "arrived|lost", "After an unknown outcome: what became of those rows."},
        {"dry-run", "", "For a job: print the plan and the counts. Change nothing."},
        {"queue", "", "Leave it to the server, and print the run's number."},
        kJsonOption},
       Run},
      {"runs",
       "[PATH]",
       "List the latest runs.",
       {{"status", "NAME", "queued, running, done, failed, cancelled or unknown."},
        {"limit", "N", "Default: 20."},
        kJsonOption},
       ListRunsOf},
      {"logs",
       "RUN",
       "Print the log of a run.",
       {{"follow", "", "Go on until it ends."}},
       [](const Json& given) { return PrintFile(given, RunFile::kLog); }},
      {"rejects",
       "RUN",
       "Print the invalid rows of a run, as JSON Lines.",
       {},
       [](const Json& given) { return PrintFile(given, RunFile::kRejects); }},
      {"cancel",
       "RUN",
       "Ask a run to stop and roll back.",
       {},
       [](const Json& given) {
         Catalog catalog;
         Cancel(catalog, {}, CountOf(given, "run", 0));
         return 0;
       }},
      // Without help: only Wharf itself starts these.
      {"worker",
       "RUN",
       "",
       {},
       [](const Json& given) {
         Work(CountOf(given, "run", 0));
         return 0;
       }},
      {"errand", "", "", {}, [](const Json& /*given*/) { return server::DoErrand(); }},
  };
}

}  // namespace wharf::cli
