#pragma once

#include "engine/connectors.h"
#include "engine/progress.h"
#include "engine/report.h"

namespace wharf {

/// With `later`, it must show a later moment than it did before.
using SourceOpener = std::function<std::unique_ptr<Source>(const ExportRequest&, bool later)>;

/// Exports one source, with as many attempts and retries as that takes. The request is completed.
Report RunOne(const ExportRequest& request, const SourceOpener& open_source,
              const Connectors& connectors, Progress& progress);

/// The exception in flight, unless it is only what a library made of a stop request.
Error TrueCause();

}  // namespace wharf
