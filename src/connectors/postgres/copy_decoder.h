#pragma once

#include <span>

#include "connectors/sql/snapshot.h"

namespace wharf::postgres {

/// Reads `rows` tuples of a binary COPY. Texts are not copied. A column's `wire` is the OID of its
/// type, or of its elements.
std::vector<Column> DecodeRows(Buffer tuples, size_t rows, std::span<const SourceColumn> columns);

}  // namespace wharf::postgres
