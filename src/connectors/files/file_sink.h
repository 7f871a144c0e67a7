#pragma once

#include <memory>

#include "connectors/storage/storage.h"
#include "engine/sink.h"

namespace wharf {

/// One file, standard output for "-", or a folder: a path that ends in a slash, is one already, or
/// goes with --partition-by.
std::unique_ptr<Sink> MakeFileSink(const Location& location, const ExportRequest& request);

}  // namespace wharf
