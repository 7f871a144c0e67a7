#pragma once

#include <string>
#include <vector>

#include "engine/connectors.h"
#include "engine/progress.h"
#include "engine/request.h"
#include "engine/source.h"

namespace wharf {

/// What a source holds, as an export into a new table would see it.
struct Inspection {
  Schema columns;
  /// Including those that are malformed.
  uint64_t rows = 0;
  /// The first valid rows, in pieces that each have a column for each of `columns`.
  std::vector<std::vector<Column>> first_rows;
  std::vector<std::string> notes;

  std::string ToJson() const;
};

/// Reads all of a text source, since its types hold for the whole input; of others, the start.
Inspection Inspect(const ExportRequest& given, const Connectors& connectors, size_t first_rows,
                   Progress& progress);

}  // namespace wharf
