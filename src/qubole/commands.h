#pragma once

// A command is the run of a job that is made for it under `kCommandsFolder`, and has that run's id.

#include "catalog/rights.h"

namespace wharf::qubole {

constexpr const char* kCommandsFolder = "/commands";

/// Queues it, and returns its id. `command` has passed `CheckCommand`, and `macros` has the values
/// of its macros at `nominal_time`.
int64_t SubmitCommand(Catalog& catalog, const Caller& caller, const Json& command,
                      const Json& macros, Time nominal_time);

/// Throws `Code::kNotFound` for a run that is no command, or that the caller may not view.
Json DescribeCommand(Catalog& catalog, const Caller& caller, int64_t id);

/// A page of the history, latest first.
Json ListCommands(Catalog& catalog, const Caller& caller, const Json& parameters);

/// The reply says whether it had ended already.
Json KillCommand(Catalog& catalog, const Caller& caller, int64_t id);

}  // namespace wharf::qubole
