#pragma once

#include <memory>
#include <string>

#include "connectors/postgres/copy_writer.h"

namespace wharf::postgres {

/// Fills a stage (see stage_table.h) over up to `connections` new connections. It runs `create`
/// first, and commits. Its one `Flush` commits the rows, and waits until every snapshot sees them;
/// where that or anything else about the method fails, it throws `MethodUnavailable`.
std::unique_ptr<BulkWriter> OpenParallelCopy(const Address& address, size_t connections,
                                             const std::string& create, const CopyPlan& plan);

}  // namespace wharf::postgres
