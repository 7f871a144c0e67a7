#pragma once

#include <memory>

#include "engine/request.h"
#include "engine/source.h"

namespace wharf {

/// The request's `--source-table` or `--query`. A table is read from its files where that gives
/// what the server would, and else through the server.
std::unique_ptr<Source> OpenHiveSource(const std::string& url, const ExportRequest& request);

}  // namespace wharf
