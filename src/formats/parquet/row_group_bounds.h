#pragma once

#include <parquet/metadata.h>

#include "types/mark.h"

namespace wharf {

/// Whether the statistics of a flat column, which is read as `type`, show that no row is within
/// `bound`.
bool IsOutside(const parquet::ColumnChunkMetaData& chunk, const FieldType& type,
               const Bound& bound);

}  // namespace wharf
