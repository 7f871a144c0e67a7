#pragma once

#include <memory>

#include "engine/sink.h"

namespace wharf {

/// A table of a HiveServer2. Its rows travel as files, and SQL carries only their description.
std::unique_ptr<Sink> MakeHiveSink(const std::string& url, const ExportRequest& request);

}  // namespace wharf
