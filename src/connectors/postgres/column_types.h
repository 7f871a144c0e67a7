#pragma once

#include <cstdint>
#include <string>

#include "types/target_column.h"

namespace wharf::postgres {

/// How a column's values travel in COPY.
enum class Wire : uint8_t {
  kBinary,      ///< In the binary form that goes with its field type.
  kJsonb,       ///< The same, after a version byte.
  kServerText,  ///< As text for the server to parse, which makes the whole COPY textual.
};

/// Sets the type and check of `column` from a base type's OID and modifier.
Wire DescribeType(int64_t oid, int modifier, bool is_enum, TargetColumn& column);

/// The column that holds `field` exactly.
TargetColumn NewColumn(const Field& field);
Wire WireOfNewColumn(const TargetColumn& column);

/// Throws for a name that PostgreSQL would cut short.
void CheckNameLength(const std::string& name);

}  // namespace wharf::postgres
