#pragma once

#include <functional>
#include <memory>
#include <string>

#include "types/batch.h"

namespace wharf {

/// Rows as a server sent them.
struct Block {
  size_t rows = 0;
  size_t bytes = 0;
  /// Called once, on any thread.
  std::move_only_function<std::vector<Column>()> decode;
};

/// Waits for room. Throws once the scan is dropped.
using BlockSink = std::function<void(Block)>;

/// Sends the blocks of one piece of a table. Each lane has a thread of its own.
using PieceReader = std::function<void(size_t lane, size_t piece, const BlockSink& send)>;

/// Reads `pieces` side by side on `lanes`, and gives their blocks in the order of the pieces. So
/// the batches do not depend on the count of lanes. `name` is their source.
std::unique_ptr<Scan> ScanInLanes(std::string name, size_t lanes, size_t pieces, PieceReader read);

}  // namespace wharf
