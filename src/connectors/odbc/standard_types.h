#pragma once

// Types by ODBC's own codes, for a server of which nothing else is known.

#include <span>

#include "connectors/odbc/declared_type.h"
#include "connectors/odbc/parameter.h"
#include "types/target_column.h"

namespace wharf::odbc {

/// Sets the type and check of `column`.
void DescribeStandardType(const DeclaredType& declared, TargetColumn& column);

/// A type that a driver offers. Its `size` and `digits` are the most that it takes.
struct OfferedType {
  DeclaredType type;
  /// How many numbers a definition gives after its name.
  int parameters = 0;
};

/// The column of an offered type that holds `field` exactly, else one of text.
TargetColumn NewStandardColumn(const Field& field, std::span<const OfferedType> offered);

/// Has the driver convert each value, so that no server's spelling of it is needed.
Parameter StandardParameter(const FieldType& type);

}  // namespace wharf::odbc
