#pragma once

#include "connectors/files/folder_positions.h"
#include "connectors/files/replacement.h"

namespace wharf {

/// Stages files without a lock, so that runs can work side by side. `Finish` takes the folder's
/// lock and looks at the folder anew, and `Commit` records an intent and completes it.
std::unique_ptr<Load> BeginFolderLoad(const Location& folder, bool exists, const FolderTable& table,
                                      Replacement& replacement, FolderPositions& positions,
                                      const LoadSpec& spec, const ExportRequest& request);

}  // namespace wharf
