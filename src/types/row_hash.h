#pragma once

#include <cstdint>
#include <span>

#include "types/column.h"

namespace wharf {

/// Mixes each value of `column` into its row's hash. Values of one type give the same only if they
/// are identical, or by a chance of one in 2^64.
void MixIntoHashes(const Column& column, std::span<uint64_t> hashes);

/// The same in every version, as the hashes of text columns are.
uint64_t HashText(std::string_view text);

}  // namespace wharf
