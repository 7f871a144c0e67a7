#include "engine/export.h"

#include <chrono>

#include "base/cancel.h"
#include "engine/many_tables.h"
#include "engine/request_rules.h"
#include "engine/table_run.h"

namespace wharf {

Report RunExport(const ExportRequest& request, const Connectors& connectors, Progress& progress) {
  const auto start = std::chrono::steady_clock::now();
  if (request.timeout.count() > 0) StopAfter(request.timeout);
  Report report = {.dry_run = request.dry_run};
  try {
    const auto open_source = [&](const ExportRequest& same, bool /*later*/) {
      return connectors.open_source(same);
    };
    report = request.tables.empty() ? RunOne(Completed(request), open_source, connectors, progress)
                                    : RunManyTables(Completed(request), connectors, progress);
  } catch (...) {
    report.error = TrueCause();
  }
  report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return report;
}

}  // namespace wharf
