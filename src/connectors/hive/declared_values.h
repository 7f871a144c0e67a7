#pragma once

#include <optional>

#include "connectors/hive/column_type.h"
#include "types/column.h"

namespace wharf::hive {

/// What decides how a server reads a file.
struct ReadingRules {
  int second_digits = 9;
  /// It shows an instant as it is in UTC.
  bool is_in_utc = false;
  /// The format says in which calendar its old days are counted.
  bool states_calendar = false;
};

/// Values from a file or the name of a partition, in the type that the table declares. Nothing if
/// a server might read any of them otherwise, as it does text that is not of that type.
std::optional<Column> AsDeclared(const Column& values, const ColumnType& type,
                                 const ReadingRules& rules);

}  // namespace wharf::hive
