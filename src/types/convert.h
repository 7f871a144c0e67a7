#pragma once

#include "types/column.h"
#include "types/findings.h"
#include "types/spelling.h"
#include "types/time_zone.h"

namespace wharf {

struct ConvertOptions {
  /// Round half away from zero where the target has fewer digits after the point.
  bool round = false;
  TimeZone time_zone;
  Spelling spelling;
};

/// Whether any value of `from` could be a value of `to`.
bool CanConvert(const FieldType& from, const FieldType& to);

/// `column` as values of `to`. A value that would not arrive unchanged becomes NULL and is added to
/// `findings`. A column that already has the type is still checked: files can hold anything.
Column Convert(const Column& column, const FieldType& to, const ConvertOptions& options,
               Findings& findings);

/// Makes a finding of each row of a nested column that holds an element with one.
void BlameParents(const Column& parent, const Findings& of_child, Findings& findings);

}  // namespace wharf
