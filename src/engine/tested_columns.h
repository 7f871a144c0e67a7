#pragma once

#include <string>
#include <vector>

#include "engine/plan.h"
#include "types/names.h"

namespace wharf {

/// The columns of a source as a filter sees them: all of them, under their names from before and
/// after `--rename`, and with the types that a new table would give them.
class TestedColumns {
 public:
  /// The request says how the source is read, and what its columns are called.
  TestedColumns(const Source& source, const ExportRequest& request, Progress& progress);

  std::optional<MappedColumn> Find(const std::string& name) const;
  /// Throws if `option` names a column that the source lacks.
  MappedColumn Require(std::string_view option, const std::string& name) const;
  std::span<const std::string> names() const { return names_.names(); }

  /// Reads untyped ones from start to end, since a late value can change a type.
  std::vector<ColumnPlan> Plan(const std::vector<MappedColumn>& columns) const;

 private:
  const Source& source_;
  const ExportRequest& request_;
  Progress& progress_;
  std::vector<MappedColumn> columns_;
  NameIndex names_;
};

}  // namespace wharf
