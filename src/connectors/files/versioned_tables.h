#pragma once

// Delta Lake, Hudi, Iceberg and transactional Hive tables keep replaced and deleted rows in their
// files, so reading those as they are would be wrong, and so would adding to them.

#include "connectors/storage/storage.h"

namespace wharf {

/// Throws if `entry`, which is in `folder`, is the mark of such a table.
void RefuseVersionedTable(const Location& folder, const Entry& entry);

/// The folders that `folder` is a partition of, from the nearest to the table's own.
std::vector<std::string> EnclosingTables(const Location& folder);

/// Throws if `folder` is a partition, or the data folder, of such a table.
void RefusePartOfVersionedTable(const Location& folder);

/// `Storage::Stat` for a place that the user did not name, and so may have no right to see.
Entry Glimpse(Storage& storage, const std::string& path);

}  // namespace wharf
