#pragma once

#include "types/column.h"

namespace wharf::postgres {

/// Each decimal in the binary form of `numeric`, as a column of kind kBinary.
Column EncodeNumerics(const Column& decimals);

}  // namespace wharf::postgres
