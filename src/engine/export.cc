#include "engine/export.h"

#include <chrono>
#include <filesystem>
#include <thread>

#include "base/cancel.h"
#include "engine/attempt.h"
#include "engine/request_rules.h"

namespace wharf {
namespace {

using Clock = std::chrono::steady_clock;

/// Waits until the next try, and clears what the failed one reported.
void PrepareRetry(const Error& fault, const ExportRequest& request, Report& report) {
  for (const auto end = Clock::now() + request.retry_delay; Clock::now() < end;) {
    ThrowIfStopRequested();
    std::this_thread::sleep_for(std::min<Clock::duration>(kCancelPollInterval, end - Clock::now()));
  }
  if (request.rejects.empty() && !report.rejects_file.empty())
    std::filesystem::remove(report.rejects_file);
  report.rejects_file.clear();
  report.notes.push_back(fmt::format("try {} failed: {}", ++report.retries, fault.what()));
}

void Run(const ExportRequest& request, const Connectors& connectors, Progress& progress,
         Report& report) {
  std::unique_ptr<Source> source;
  std::optional<FilteredSource> filtered;
  for (Lessons lessons;;) {
    try {
      std::unique_ptr<Sink> sink = connectors.make_sink(request);
      if (source == nullptr) {
        source = connectors.open_source(request);
        report.notes.append_range(source->Notes());
        progress.total_bytes = source->Bytes().value_or(0);
      }
      if (!filtered) filtered.emplace(*source, request, !sink->HasSql(), progress);
      if (Attempt(request, *filtered, std::move(sink), lessons, progress, report)) return;
    } catch (const SchemaOutgrown&) {
      filtered.reset();
      if (source == nullptr || !source->SurveyStructure()) throw;
      lessons = {};
    } catch (const Error& error) {
      if (error.code() != Code::kUnavailable || report.retries == request.retries) throw;
      PrepareRetry(error, request, report);
    }
  }
}

/// The exception in flight, unless it is only what a library made of a stop request.
Error TrueCause() {
  Error error = CurrentError();
  try {
    if (error.code() != Code::kOutcomeUnknown) ThrowIfStopRequested();
  } catch (const Error& stop) {
    return stop;
  }
  return error;
}

}  // namespace

Report RunExport(const ExportRequest& request, const Connectors& connectors, Progress& progress) {
  const auto start = Clock::now();
  if (request.timeout.count() > 0) StopAfter(request.timeout);
  Report report = {.dry_run = request.dry_run};
  try {
    Run(Completed(request), connectors, progress, report);
  } catch (...) {
    report.error = TrueCause();
  }
  report.seconds = std::chrono::duration<double>(Clock::now() - start).count();
  return report;
}

}  // namespace wharf
