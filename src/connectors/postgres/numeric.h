#pragma once

#include "types/column.h"

namespace wharf::postgres {

/// Each decimal in the binary form of `numeric`, as a column of kind kBinary.
Column EncodeNumerics(const Column& decimals);

/// The reverse, as values of `type`. Where one is not finite, all are kBigDecimal.
Column DecodeNumerics(const Column& bytes, const FieldType& type);

}  // namespace wharf::postgres
