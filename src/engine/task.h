#pragma once

#include <functional>
#include <string_view>

#include "engine/connectors.h"
#include "engine/progress.h"

namespace wharf {

/// One attempt at a task of a cluster: makes the driver's plan again, and stages one share by it.
/// It takes over the process's folder and variables. `cores` is the default of `--threads`.
///
/// All attempts at a task `send` the same, but for where they staged. That includes the errors
/// which another attempt would meet too; it throws only those that may pass.
void RunTask(std::string_view assignment, size_t cores, const Connectors& connectors,
             Progress& progress, const std::function<void(std::string_view)>& send);

}  // namespace wharf
