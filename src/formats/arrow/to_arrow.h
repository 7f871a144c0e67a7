#pragma once

#include <arrow/type_fwd.h>

#include <memory>
#include <span>

#include "types/column.h"
#include "types/target_column.h"

namespace wharf {

/// The nearest field type that Arrow and Parquet hold exactly.
FieldType ArrowStorableType(const FieldType& type);

/// `type` must be its own `ArrowStorableType`.
std::shared_ptr<arrow::DataType> ToArrowType(const FieldType& type);

/// A column of the `ArrowStorableType`, with the checks that go with it.
TargetColumn ArrowColumnFor(const Field& field);

/// The columns must come from `ArrowColumnFor`.
std::shared_ptr<arrow::Schema> ToArrowSchema(std::span<const TargetColumn> columns);

/// Appends a bit for each byte of 0 or 1, lowest first and flipped if `invert`. May read 7 bytes
/// past them.
void AppendBits(const uint8_t* flags, size_t count, bool invert, Buffer& out);

/// `type` is the `ToArrowType` of the column's.
std::shared_ptr<arrow::ArrayData> ToArrow(const Column& column,
                                          const std::shared_ptr<arrow::DataType>& type);

}  // namespace wharf
