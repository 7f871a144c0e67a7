#pragma once

#include "connectors/files/file_layout.h"
#include "connectors/files/folder_positions.h"
#include "engine/sink.h"

namespace wharf {

/// Stages files on the publisher's desk without a lock, so that runs can work side by side.
/// `Finish` takes the lock and looks at the table anew, and `Commit` records an intent and
/// completes it. A desk that did not exist stays only if the load commits.
std::unique_ptr<Load> BeginFolderLoad(Publisher& publisher, bool desk_exists,
                                      const FileLayout& table, FolderPositions& positions,
                                      const LoadSpec& spec, const ExportRequest& request);

}  // namespace wharf
