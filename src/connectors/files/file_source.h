#pragma once

#include <memory>
#include <string>

#include "engine/request.h"
#include "engine/source.h"

namespace wharf {

/// The files at a path, glob, folder or "-" as one table. Their columns are matched by name, a
/// column that a file lacks is NULL there, and `key=value` folders are columns too.
std::unique_ptr<Source> OpenFileSource(const std::string& location, const ExportRequest& request);

}  // namespace wharf
