#pragma once

#include "engine/request.h"
#include "engine/sink.h"
#include "engine/source.h"

namespace wharf {

/// For a source that shows no columns, since it has no rows: one that has those of the target,
/// which it opens. Throws if there is no such target.
std::unique_ptr<Source> WithTargetsColumns(std::unique_ptr<Source> empty, Sink& sink,
                                           const ExportRequest& request);

}  // namespace wharf
