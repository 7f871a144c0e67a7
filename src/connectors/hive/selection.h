#pragma once

// The parts of a SELECT that reads rows through the server.

#include <span>

#include "connectors/hive/catalog.h"
#include "types/mark.h"

namespace wharf::hive {

/// What to select for the exact value of a column. Throws where the server has no way to give that.
std::string ExactValue(const std::string& name, const ColumnType& type, bool is_spark);

/// A condition that holds at least for the rows within `bound`. Empty if there is none.
std::string Within(const DeclaredColumn& column, const Bound& bound);

/// A condition that each key has one of the values that it has in `partitions`.
std::string Among(std::span<const DeclaredColumn> keys, std::span<const Partition> partitions);

}  // namespace wharf::hive
