#include "jobs/worker.h"

#include <fcntl.h>

#include <array>
#include <condition_variable>
#include <csignal>
#include <thread>

#include "base/cancel.h"
#include "base/room.h"
#include "base/settings.h"
#include "base/units.h"
#include "engine/summary.h"
#include "engine/table_run.h"
#include "jobs/export_job.h"
#include "jobs/workbook_run.h"

namespace wharf {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

Ending Failure(const RunContext& context, const Error& error) {
  context.Log(LogLevel::kError, DescribeReport({.error = error}));
  return Ending::Failure(error);
}

void PublishProgress(const Progress& progress, const File& file) {
  constexpr auto kPhases =
      std::to_array<std::string_view>({"planning", "surveying", "loading", "finishing"});
  const Json json = {{"phase", kPhases.at(std::to_underlying(progress.phase.load()))},
                     {"rows", progress.rows.load()},
                     {"bytes", progress.bytes.load()},
                     {"total_bytes", progress.total_bytes.load()}};
  // Of one length, so that it replaces the last.
  file.WriteAt(0, fmt::format("{:160}", ToText(json)));
}

/// Ends a run that does not heed a stop request, as a query of DuckDB does not.
void Abandon(Catalog& catalog, const RunContext& context) {
  Catalog::Transaction transaction(catalog);
  if (catalog.Number("SELECT status = 'running' AND NOT is_committing FROM runs WHERE id = ?",
                     {context.id()}) == 0)
    return;
  try {
    ThrowIfStopRequested();
  } catch (const Error& why) {
    EndRun(catalog, context.id(), Failure(context, why));
  }
  transaction.Commit();
  kill(0, SIGKILL);
}

/// Shows the run's progress, and passes a cancel on to it.
void Watch(const RunContext& context, const File& progress, const std::stop_token& stop) {
  constexpr auto kInterval = 100ms;
  // An export is given time to roll back. A workbook has changed nothing.
  const Clock::duration grace = context.object.kind == ObjectKind::kJob ? 30s : 500ms;
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any stopped;
  std::optional<Catalog> catalog;
  Clock::time_point last_unasked = Clock::now();
  while (!stopped.wait_for(lock, stop, kInterval, [&] { return stop.stop_requested(); })) {
    try {
      Catalog& own = catalog ? *catalog : catalog.emplace();
      if (own.Number("SELECT is_cancelled FROM runs WHERE id = ?", {context.id()}) != 0)
        RequestStop();
      if (!StopRequested()) last_unasked = Clock::now();
      if (Clock::now() - last_unasked > grace) Abandon(own, context);
      PublishProgress(context.progress, progress);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the run goes on unwatched.
    }
  }
}

/// Room on the disk that a run holds back, so that its end can be recorded if the disk fills.
class Reserve {
 public:
  /// It lies in `file`, which is emptied when this object goes.
  explicit Reserve(const File& file) : file_(file) {
    if (fallocate(file.fd(), FALLOC_FL_KEEP_SIZE, 0, kBytes) != 0 && errno == ENOSPC)
      throw Error::FromErrno("write", file.name());
  }
  Reserve(const Reserve&) = delete;
  Reserve& operator=(const Reserve&) = delete;
  ~Reserve() { std::ignore = ftruncate(file_.fd(), 0); }

 private:
  static constexpr off_t kBytes = 256 * kKiB;

  const File& file_;
};

/// Only this process knows how the run has ended, so it waits for room to record that. A command
/// whose run has changed nothing does better to fail at once.
void RecordEnd(const RunContext& context, const Ending& ending) {
  const bool waits =
      context.run["host"].is_null() || ending.is_partial || !ending.report.contains("error");
  while (true) {
    try {
      return EndRun(context.catalog, context.id(), ending);
    } catch (const Error& error) {
      if (!waits || !IsForLackOfRoom(error)) throw;
    }
    Pause(500ms);
  }
}

Ending Carry(RunContext& context) {
  try {
    const Json& definition = context.object.definition;
    for (const auto& property : MemberOf(definition, "properties").items())
      OverrideSetting(property.key(), ScalarText(property.value(), property.key()));
    ExportRequest request;
    ApplyOptions(definition, request);
    if (request.timeout.count() > 0) StopAfter(request.timeout);
    const File progress =
        File::Open(PathOf(context.catalog, context.object.id, context.id(), RunFile::kProgress),
                   O_WRONLY | O_CREAT);
    const Reserve reserve(progress);
    PublishProgress(context.progress, progress);
    const std::jthread watcher(
        [&](const std::stop_token& stop) { Watch(context, progress, stop); });
    return context.object.kind == ObjectKind::kJob ? RunExportJob(context) : RunWorkbook(context);
  } catch (...) {
    return Failure(context, TrueCause());
  }
}

}  // namespace

void Work(int64_t run) {
  Catalog catalog;
  const Json row = catalog.Row("SELECT * FROM runs WHERE id = ? AND status = 'running'", {run});
  if (row.is_null()) throw Error(Code::kUsage, "run {} is not waiting for a worker", run);
  RunContext context = {catalog, LoadObject(catalog, row["object"]), row};
  context.Log(LogLevel::kDebug,
              fmt::format("Try {} at version {} of {}, in process {}.", CountOf(row, "tries", 0),
                          context.object.version, context.object.path, getpid()));
  RecordEnd(context, Carry(context));
}

}  // namespace wharf
