#pragma once

#include <memory>
#include <string>

#include "types/field_type.h"
#include "types/findings.h"

namespace wharf {

/// A column as a target has it, or would create it.
struct TargetColumn {
  std::string name;
  /// What values are converted to. kNull: the column takes any type, so each keeps its own.
  FieldType type;
  /// The target's own name for the type, as in its DDL.
  std::string native_type;
  bool nullable = true;
  /// The target fills it in when a load leaves it out.
  bool has_default = false;
  /// The target computes it, and takes no value for it.
  bool generated = false;
  /// For a table of rows on their way to it: a type, with its collation, that stores and compares
  /// values alike but has no constraints. Empty if `native_type` is one.
  std::string scratch_type;
  /// The target gives a value back in a spelling of its own, which only it can compare.
  bool respells = false;
  /// Optional.
  ValueCheck check;
  /// Optional: changes checked values as the user asked, keeping their type and their NULLs.
  std::function<Column(const Column&)> rewrite;
  /// For an array that is given as text by default: what the elements of a list must fit.
  std::shared_ptr<const TargetColumn> element;
  /// Optional: whether the target's own rules let values of a field type be sent to it.
  std::function<bool(const FieldType&)> admits;
  /// As text, and without a pattern, every date has a time of day and no offset.
  bool spells_dates_as_timestamps = false;
};

}  // namespace wharf
