#pragma once

// Avro's decimals are integers in two's complement, highest byte first, and a scale.

#include <string_view>

#include "types/column.h"

namespace wharf::avro {

/// False if `bytes` hold more than 128 bits.
bool ReadUnscaled(std::string_view bytes, Int128& value);

/// Appends the number as text, with an exponent. False if it has far more than `most_digits`.
bool AppendDecimalText(std::string_view bytes, int64_t scale, size_t most_digits, Buffer& out);

/// The fewest bytes for each value of a kDecimal or kBigDecimal column with a fixed scale.
Column UnscaledBytes(const Column& decimals);

}  // namespace wharf::avro
