#pragma once

#include <memory>

#include "connectors/sql/snapshot.h"
#include "engine/request.h"

namespace wharf {

std::shared_ptr<Snapshot> SnapshotOdbc(const ExportRequest& request);

}  // namespace wharf
