#pragma once

#include <string>

#include "engine/sink.h"

namespace wharf::tableau {

/// The body of a data update, which the server carries out as one transaction: it merges the
/// extract by key, or puts it in place of the rows within the spec's limits.
std::string UpdateActions(const LoadSpec& spec, const ExportRequest& request);

}  // namespace wharf::tableau
