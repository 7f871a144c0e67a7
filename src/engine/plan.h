#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/mapping.h"
#include "engine/sink.h"
#include "engine/survey.h"
#include "types/convert.h"
#include "types/restyle.h"

namespace wharf {

/// What happens to one column.
struct ColumnPlan {
  size_t source_index = 0;
  std::string source_name;
  /// What the column is taken to hold: the declared, inferred or source's own type.
  FieldType field_type;
  /// Values must fit `field_type` on their way: the user declared it, or they become JSON text.
  bool declared = false;
  /// From `--required`: neither NULL nor an empty text will do.
  bool required = false;
  ConvertOptions options;
  /// Applied to values of `field_type`, which is then declared.
  std::optional<Restyle> restyle;
  TargetColumn target;
  /// The target column was made for microseconds on a guess, and could be made for nanoseconds.
  bool could_keep_nanos = false;
  MappedColumn::Role role = MappedColumn::Role::kValue;
  bool is_key = false;
  bool orders = false;
};

/// A request resolved against both of its ends.
struct Plan {
  std::string target;
  Mode mode = Mode::kAppend;
  /// The target's columns are made from the source's.
  bool creates = false;
  /// Those that are stored come first.
  std::vector<ColumnPlan> columns;
  /// From `--error-column`. It is stored after the others.
  std::optional<TargetColumn> error_column;
  LoadMethod method;
};

/// Decides each column's conversion, and throws for one that cannot work. Without a `sink`, each
/// column keeps its field type. With `keep_nanos`, timestamps of unknown precision get nanoseconds.
std::vector<ColumnPlan> PlanColumns(const Source& source, const Mapping& mapping,
                                    const Survey& survey, const Sink* sink,
                                    const ExportRequest& request, bool keep_nanos);

/// The `ScanOptions::bound_for` of a source with this many `fields`.
std::vector<FieldType> BoundFor(std::span<const ColumnPlan> plan, size_t fields);

/// The column of `--error-column`, if it is given.
std::optional<TargetColumn> PlanErrorColumn(const Mapping& mapping, const Sink& sink,
                                            const ExportRequest& request);

/// What the sink needs to know of the plan's columns.
LoadSpec DescribeColumns(const Plan& plan, const Mapping& mapping);

/// Throws unless the column's values of one type can become the other, which is called `to_name`.
void RequireConvertible(const ColumnPlan& column, const FieldType& from, const FieldType& to,
                        const std::string& to_name);

}  // namespace wharf
