#pragma once

#include <functional>
#include <memory>

#include "connectors/sql/snapshot.h"
#include "engine/connectors.h"

namespace wharf {

/// Each call makes a new connection.
using SnapshotFactory = std::function<std::shared_ptr<Snapshot>()>;

/// The request's `--source-table` or `--query`.
std::unique_ptr<Source> OpenSqlSource(const SnapshotFactory& connect, const ExportRequest& request);

/// The request's `--tables`.
TableSet OpenSqlTables(const SnapshotFactory& connect, const ExportRequest& request);

}  // namespace wharf
