#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/request.h"
#include "engine/source.h"
#include "types/target_column.h"

namespace wharf {

/// One column of the source on its way to the target.
struct MappedColumn {
  size_t source_index = 0;
  /// After any `--rename`.
  std::string name;
  /// From `--type`.
  std::optional<FieldType> declared;
  bool required = false;
  /// The column of an existing target that it goes to.
  std::optional<TargetColumn> existing;
};

struct Mapping {
  std::vector<MappedColumn> columns;
  /// The names are neither the source's own nor the user's.
  bool by_position = false;

  /// Applies `--columns`, `--rename`, `--type` and `--required`.
  static Mapping Select(const Source& source, const ExportRequest& request);

  /// Pairs each column with one of `table`, and throws unless the two fit together.
  void MatchTo(const std::vector<TargetColumn>& table, const std::string& table_name,
               bool ignore_extra);
};

}  // namespace wharf
