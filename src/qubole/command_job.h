#pragma once

#include "catalog/rights.h"

namespace wharf::qubole {

/// In seconds.
constexpr int64_t kUsualTimeout = 129'600;

struct CommandJob {
  /// As users write that of a job.
  Json definition;
  /// For its log.
  std::vector<std::string> notes;
};

/// Throws `Code::kUsage` unless it is a DbExportCommand with known fields, and a name and tags that
/// can be kept. `command` has no nulls.
void CheckCommand(const Json& command);

/// The job that a command stands for, with the values of its `macros`. An error names the field.
CommandJob TranslateCommand(Catalog& catalog, const Caller& caller, const Json& command,
                            const Json& macros);

}  // namespace wharf::qubole
