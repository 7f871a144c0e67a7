#pragma once

#include <arrow/type_fwd.h>

#include <memory>

#include "types/column.h"
#include "types/findings.h"

namespace wharf {

/// The nearest field type that Arrow holds exactly.
FieldType ArrowStorableType(const FieldType& type);

/// Finds the timestamps, nested ones too, that 64 bits of nanoseconds cannot hold.
void CheckArrowRange(const Column& column, Findings& findings);

/// `type` must be its own `ArrowStorableType`.
std::shared_ptr<arrow::DataType> ToArrowType(const FieldType& type);

/// `type` is the `ToArrowType` of the column's.
std::shared_ptr<arrow::ArrayData> ToArrow(const Column& column,
                                          const std::shared_ptr<arrow::DataType>& type);

}  // namespace wharf
