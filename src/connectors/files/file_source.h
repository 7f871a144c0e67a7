#pragma once

#include <memory>

#include "connectors/storage/storage.h"
#include "engine/request.h"
#include "engine/source.h"

namespace wharf {

/// The files at a path, glob, folder or "-" as one table, but for the partitions that the request
/// rules out.
std::unique_ptr<Source> OpenFileSource(const Location& location, const ExportRequest& request);

}  // namespace wharf
