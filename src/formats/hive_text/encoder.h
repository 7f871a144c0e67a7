#pragma once

#include "formats/hive_text/syntax.h"
#include "types/findings.h"

namespace wharf::hive {

/// The text of each field of a column. A value that would not read back as it is becomes a finding.
Column EncodeField(const Syntax& syntax, const Column& column, Findings& findings);

/// Whether `EncodeField` can object to a value of this type.
bool NeedsCheck(const Syntax& syntax, const FieldType& type);

}  // namespace wharf::hive
