#pragma once

#include "engine/connectors.h"

namespace wharf {

struct InvalidCell {
  /// From 0.
  uint64_t row = 0;
  /// By its name in the source.
  std::string column;
  std::string reason;
};

/// What does not fit the target among the first `rows` of the source, as far as the server need not
/// be asked. The request's filters and increments do not count. Throws what planning does.
std::vector<InvalidCell> FindInvalidCells(ExportRequest request, const Connectors& connectors,
                                          uint64_t rows);

}  // namespace wharf
