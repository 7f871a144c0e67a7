#pragma once

#include <span>
#include <string>

#include "types/target_column.h"

namespace wharf::avro {

/// A column of the type that Avro gives to `field`.
TargetColumn ColumnFor(const Field& field);

/// The schema of a file with columns from `ColumnFor`.
/// For Hive, a string with a `precision` is a varchar of that length.
std::string SchemaText(std::span<const TargetColumn> columns, bool for_hive);

}  // namespace wharf::avro
