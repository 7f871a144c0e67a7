#pragma once

#include <arrow/type_fwd.h>

#include <memory>

#include "types/column.h"

namespace wharf {

/// Throws for a type that no field type holds, or one nested past the limit.
FieldType FromArrowType(const arrow::DataType& type, bool binary_as_string);

/// Shares the array's memory where the layouts agree. Strings that are not all UTF-8 come back as
/// kBinary, so that converting them finds the rows at fault.
Column FromArrow(const std::shared_ptr<arrow::ArrayData>& array);

}  // namespace wharf
