#pragma once

#include "engine/position_store.h"
#include "engine/tested_columns.h"

namespace wharf {

/// A column of a source whose values are read as marks.
class TrackedColumn {
 public:
  /// Text is read on the `known` axis, if there is one. Throws for a column that cannot be ordered.
  TrackedColumn(const Source& source, const TestedColumns& columns, const MappedColumn& column,
                std::optional<Axis> known);

  size_t source_index() const { return plan_.source_index; }
  Axis axis() const { return axis_; }
  bool holds_days() const { return plan_.field_type.kind == Kind::kDate; }
  /// Whether the source's own comparisons of it agree with its marks.
  bool is_native() const { return is_native_; }

  /// A mark for each row. Rows without one become malformed. Thread-safe.
  std::vector<Mark> Read(Batch& batch) const;

 private:
  ColumnPlan plan_;
  Axis axis_;
  bool is_native_;
};

/// Takes a census of `rows`, as `PositionStore::Count` does.
uint64_t CountRows(const Source& rows, const Census& census, const std::string& time_zone);

}  // namespace wharf
