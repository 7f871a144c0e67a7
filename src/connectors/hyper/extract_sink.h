#pragma once

#include "connectors/storage/storage.h"
#include "engine/sink.h"

namespace wharf {

/// Whether `--to-format`, or else the ending of the path, names a format of Tableau's.
bool IsExtract(const std::string& path, const ExportRequest& request);

/// A `.hyper` or `.tdsx` file.
std::unique_ptr<Sink> MakeExtractSink(const Location& file, const ExportRequest& request);

}  // namespace wharf
