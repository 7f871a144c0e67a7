#include "engine/table_run.h"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <thread>

#include "base/cancel.h"
#include "engine/attempt.h"
#include "engine/empty_source.h"

namespace wharf {
namespace {

using Clock = std::chrono::steady_clock;

/// Waits until the next try, and clears what the failed one reported. Rethrows `fault`, which is
/// being handled, if there is to be none.
void PrepareRetry(const Error& fault, const ExportRequest& request, Report& report) {
  if (fault.code() != Code::kUnavailable || report.retries == request.retries) throw;
  Pause(request.retry_delay);
  if (request.rejects.empty() && !report.rejects_file.empty())
    std::filesystem::remove(report.rejects_file);
  report.rejects_file.clear();
  report.notes.push_back(fmt::format("try {} failed: {}", ++report.retries, fault.what()));
}

void Introduce(const Source& source, Progress& progress, Report& report) {
  progress.total_bytes = source.Bytes().value_or(0);
  for (const std::string& note : source.Notes()) {
    if (!std::ranges::contains(report.notes, note)) report.notes.push_back(note);
  }
}

void Run(const ExportRequest& request, const SourceOpener& open_source,
         const Connectors& connectors, Progress& progress, Report& report) {
  std::unique_ptr<Source> source;
  std::optional<Driver> driver;
  if (!request.cluster.empty()) driver.emplace(connectors.open_cluster(request));
  std::optional<FilteredSource> filtered;
  Driver* const cluster = driver ? &*driver : nullptr;
  Lessons lessons;
  bool was_open = false;
  // What was learned holds only for the same rows and the same position.
  const auto start_over = [&](bool reopens) {
    filtered.reset();
    if (reopens) source.reset();
    lessons = {.moved_at = lessons.moved_at,
               .knows_structure = lessons.knows_structure && !reopens};
  };
  while (true) {
    try {
      std::unique_ptr<Sink> sink = connectors.make_sink(request);
      if (source == nullptr) {
        source = open_source(request, was_open);
        was_open = true;
        Introduce(*source, progress, report);
      }
      if (source->schema().empty()) {
        source = WithTargetsColumns(std::move(source), *sink, request);
        continue;
      }
      if (!filtered)
        filtered.emplace(driver ? driver->Watch(*source) : *source, request, !sink->HasSql(),
                         progress);
      if (driver) driver->BeginAttempt();
      if (Attempt(request, *filtered, std::move(sink), lessons, cluster, progress, report)) return;
    } catch (const SchemaOutgrown&) {
      start_over(false);
      if (source == nullptr || !source->SurveyStructure()) throw;
      lessons.knows_structure = true;
    } catch (const PositionMoved&) {
      start_over(source->provenance().can_reopen);
    } catch (const Error& error) {
      PrepareRetry(error, request, report);
      if (source != nullptr && source->IsLost()) start_over(true);
    }
  }
}

}  // namespace

Error TrueCause() {
  Error error = CurrentError();
  try {
    if (error.code() != Code::kOutcomeUnknown) ThrowIfStopRequested();
  } catch (const Error& stop) {
    return stop;
  }
  return error;
}

Report RunOne(const ExportRequest& request, const SourceOpener& open_source,
              const Connectors& connectors, Progress& progress) {
  const auto start = Clock::now();
  Report report = {.dry_run = request.dry_run};
  try {
    Run(request, open_source, connectors, progress, report);
  } catch (...) {
    report.error = TrueCause();
  }
  report.seconds = std::chrono::duration<double>(Clock::now() - start).count();
  return report;
}

}  // namespace wharf
