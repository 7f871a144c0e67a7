#pragma once

// INT96 timestamps have nanoseconds over any range of years, which no Arrow timestamp has. So such
// a column is read twice: as milliseconds, and as nanoseconds that wrap around.

#include "types/column.h"

namespace wharf {

/// The type to announce for a field whose type is `coarse` and `fine` in the two readings.
FieldType Int96Type(const FieldType& coarse, const FieldType& fine);

/// The exact values.
Column JoinInt96(const Column& coarse, const Column& fine);

/// Appends timestamps, none of which is NULL, in the PLAIN encoding.
void AppendInt96(const Column& times, Buffer& out);

}  // namespace wharf
