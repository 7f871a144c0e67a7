#pragma once

#include <memory>
#include <string>

#include "engine/sink.h"

namespace wharf {

/// One file at `path`, or standard output for "-".
std::unique_ptr<Sink> MakeFileSink(const std::string& path, const ExportRequest& request);

}  // namespace wharf
