#pragma once

#include <span>
#include <string>

#include "types/target_column.h"

namespace wharf::sqlite {

/// Other programs store dates in several spellings, and as numbers, and SQLite compares what is
/// stored. This statement gives each staged row the spelling that its key has in `table`. It is
/// empty if the key has no date.
std::string AdoptKeySpellings(const std::string& table, std::span<const TargetColumn> columns,
                              std::span<const std::string> key);

}  // namespace wharf::sqlite
