#pragma once

#include <arrow/type_fwd.h>

#include <memory>

#include "types/column.h"
#include "types/findings.h"

namespace wharf {

/// Throws for a type that no field type holds, or one nested past the limit.
FieldType FromArrowType(const arrow::DataType& type, bool binary_as_string);

/// Requires a valid array, and shares its memory where the layouts agree. JSON comes back as
/// kString, and strings that are not all UTF-8 as kBinary, so that converting them finds the rows
/// at fault. `findings` gets the values that no column can hold.
Column FromArrow(const std::shared_ptr<arrow::ArrayData>& array, bool binary_as_string,
                 Findings& findings);

}  // namespace wharf
