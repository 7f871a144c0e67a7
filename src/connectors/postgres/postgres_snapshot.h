#pragma once

#include <memory>
#include <string>

#include "connectors/sql/snapshot.h"
#include "engine/request.h"

namespace wharf {

std::shared_ptr<Snapshot> SnapshotPostgres(const std::string& url, const ExportRequest& request);

}  // namespace wharf
