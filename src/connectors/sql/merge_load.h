#pragma once

#include <memory>

#include "connectors/sql/database.h"
#include "engine/digest.h"

namespace wharf {

/// The load for a recipe with a merge. The arguments must outlive it.
std::unique_ptr<Load> BeginMerge(Database& database, const Recipe& recipe, const LoadSpec& spec,
                                 const ExportRequest& request);

/// Whether rows that equal the target's can be left out before they are staged.
bool CanCompareOnClient(const Merge& merge, const LoadSpec& spec, const ExportRequest& request);

/// Its main statements, for the user to read.
std::vector<std::string> DescribeMerge(const Database& database, const Recipe& recipe,
                                       const LoadSpec& spec, const ExportRequest& request);

/// The same for rows that are in the recipe's stage, to be finished and committed. `sent` counts
/// them.
std::unique_ptr<Load> MergeStaged(Database& database, const Recipe& recipe, const LoadSpec& spec,
                                  const ExportRequest& request, const Digest& sent);

/// Whether one statement of the dialect could do the merge, as far as the request and the columns
/// go.
bool CanUpsertAtOnce(const Table& table, const Merge& merge, const LoadSpec& spec,
                     const ExportRequest& request);

}  // namespace wharf
