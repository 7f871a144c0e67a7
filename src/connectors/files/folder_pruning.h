#pragma once

#include <span>
#include <vector>

#include "connectors/files/listing.h"

namespace wharf {

/// Leaves out the files whose folders cannot pass the request's filters. If that is all of them,
/// one is kept for its columns.
///
/// Folders say nothing of files that have a key as a column of their own. Opening all would cost
/// more than most runs do, so a few of those left out are examined, from the first to the last, and
/// if one has such a column all are kept. The caller must do likewise with the files that it opens.
std::vector<ListedFile> PruneByFolders(const std::vector<ListedFile>& files,
                                       const ExportRequest& request, size_t at_once);

}  // namespace wharf
