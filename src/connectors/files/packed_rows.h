#pragma once

// Rows as plain bytes, which can be cut between rows, joined and put in a file. Columns cannot, and
// cost too much apiece where a batch has only a row or two for each partition.

#include <span>

#include "types/target_column.h"

namespace wharf {

/// Appends one row.
void PackRow(std::span<const Column> columns, size_t row, Buffer& out);

/// The rows that were packed from columns of these types. Their text stays in `packed`.
std::vector<Column> UnpackRows(Buffer packed, std::span<const TargetColumn> columns);

}  // namespace wharf
