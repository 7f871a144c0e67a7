#pragma once

#include <string_view>

#include "types/target_column.h"

namespace wharf::sqlite {

/// Whether SQLite turns text that looks like a number into one in a column of this declared type.
bool HasNumericAffinity(std::string_view declared_type);

/// A plain decimal as an integer, if it is one of 64 bits.
std::optional<int64_t> AsInteger(std::string_view decimal);

/// Sets the type and check of `column` from its `native_type`, so that nothing is left for SQLite's
/// own conversions to bend.
void DescribeType(TargetColumn& column, bool table_is_strict);

/// The column that holds `field` exactly.
TargetColumn NewColumn(const Field& field);

}  // namespace wharf::sqlite
