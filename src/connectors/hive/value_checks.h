#pragma once

// Which values a column of a Hive table takes.

#include "connectors/hive/column_type.h"
#include "types/findings.h"

namespace wharf::hive {

/// Whether values of a field type may be sent to an existing column at all.
bool Admits(const ColumnType& column, const FieldType& from);

/// Finds the texts of more than that many characters.
void CheckLength(const Column& texts, size_t characters, Findings& findings);

/// Finds, at any depth, the values that the type, or Hive's reader of that format, cannot hold.
void CheckValues(const Column& values, const ColumnType& type, std::string_view format,
                 Findings& findings);

/// Finds the values that the name of a partition cannot tell from NULL.
void CheckPartitionValues(const Column& values, Findings& findings);

}  // namespace wharf::hive
