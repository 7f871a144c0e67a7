#pragma once

#include <string>
#include <vector>

#include "connectors/postgres/connection.h"

namespace wharf::postgres {

/// Statements that take indexes off an empty table, and that put them back once it is filled.
struct IndexRebuild {
  std::vector<std::string> drop;
  std::vector<std::string> create;
};

/// Covers the indexes of `table` that would come back exactly as they are, and that nothing uses or
/// watches meanwhile. Building an index from all rows is many times faster than keeping it up.
IndexRebuild PlanIndexRebuild(Connection& connection, const std::string& table);

}  // namespace wharf::postgres
