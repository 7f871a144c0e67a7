#pragma once

#include "base/clock.h"
#include "catalog/json.h"

namespace wharf::qubole {

/// The text of each macro by its name. `macros` is a list of `{name: expression}`, or the JSON text
/// of one. Throws `Code::kUsage`, also for those that take over a second of CPU time or 32 MiB.
///
/// Some built-in functions do not heed that time, so this belongs in a process that can be killed.
Json EvaluateMacros(const Json& macros, Time nominal_time);

/// Replaces each `$name$` that `values` has. What is put in is not looked at again.
std::string Substitute(std::string_view text, const Json& values);

}  // namespace wharf::qubole
