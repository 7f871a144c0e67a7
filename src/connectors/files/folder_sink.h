#pragma once

#include <memory>

#include "connectors/storage/storage.h"
#include "engine/sink.h"

namespace wharf {

/// A folder of data files, with or without partitions.
std::unique_ptr<Sink> MakeFolderSink(const Location& folder, bool exists,
                                     const ExportRequest& request);

}  // namespace wharf
