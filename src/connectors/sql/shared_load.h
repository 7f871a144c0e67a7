#pragma once

// A load on a cluster. Each task fills the recipe's stage in a transaction of its own, and the
// driver's one transaction publishes what they have committed there.

#include "connectors/sql/database.h"

namespace wharf {

/// The statement that creates `SharedStage::shares`, after "CREATE TABLE".
std::string SharesDefinition(const std::string& name);

/// The driver's load. Requires `Recipe::stage`.
std::unique_ptr<Load> BeginSharedLoad(Database& database, const Recipe& recipe,
                                      const LoadSpec& spec, const ExportRequest& request);

/// Has the contract of `Sink::BeginShare`.
std::unique_ptr<Load> BeginShareLoad(Database& database, const LoadSpec& spec,
                                     const ExportRequest& request, const std::string& invitation,
                                     size_t share);

}  // namespace wharf
