#pragma once

#include <string>
#include <vector>

#include "formats/csv/block_reader.h"
#include "formats/csv/layout.h"

namespace wharf::csv {

/// Parses a block of the file `name`. The columns are ranges of the block's own text, not copies.
Batch ParseBlock(Block block, const std::string& name, const Layout& layout,
                 const ReadOptions& options, const std::vector<bool>& wanted);

}  // namespace wharf::csv
