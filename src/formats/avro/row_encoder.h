#pragma once

#include <span>
#include <vector>

#include "types/column.h"

namespace wharf::avro {

/// The rows in Avro's binary encoding, for a schema from `SchemaText`.
Buffer EncodeRows(std::span<const Column> columns, const std::vector<bool>& nullable);

}  // namespace wharf::avro
