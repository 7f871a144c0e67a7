#pragma once

#include <unistd.h>

#include "engine/progress.h"
#include "engine/report.h"
#include "jobs/definition.h"
#include "jobs/runs.h"

namespace wharf {

/// What a worker knows of the run that it carries out.
struct RunContext {
  Catalog& catalog;
  Object object;
  /// Its row of `runs`; null for a preview or a dry run, which have no log.
  Json run;
  Progress progress;

  int64_t id() const { return CountOf(run, "id", 0); }
  Json arguments() const { return StoredJson(MemberOf(run, "arguments")); }

  void Log(LogLevel level, std::string_view text) const {
    if (!run.is_null() && level <= LogLevelOf(object.definition))
      WriteLog(File::Inherited(STDERR_FILENO, "the log"), text);
  }
};

}  // namespace wharf
