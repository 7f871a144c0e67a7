#pragma once

#include "connectors/maprdb/gateway.h"
#include "connectors/web/service_positions.h"
#include "engine/sink.h"

namespace wharf::maprdb {

/// Spools all documents, settles what becomes of each `_id`, and only in `Commit` sends anything.
std::unique_ptr<Load> BeginDocumentLoad(Gateway& gateway, bool table_exists,
                                        web::ServicePositions& positions, const LoadSpec& spec,
                                        const ExportRequest& request);

/// Has the contract of `Sink::BeginShare`. The task leaves its documents in a file under
/// `--staging`.
std::unique_ptr<Load> BeginDocumentShare(const std::string& invitation, const LoadSpec& spec,
                                         const ExportRequest& request);

/// What stands for a table that exists, in its positions. The gateway tells none from a later one.
constexpr const char* kTableId = "table";

}  // namespace wharf::maprdb
