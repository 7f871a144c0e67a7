#pragma once

#include <memory>

#include "types/date_pattern.h"
#include "types/findings.h"
#include "types/time_zone.h"

namespace wharf {

/// Changes that the user asked for, and that may lose digits. They reach nested values too.
struct Restyle {
  /// Dates become text in this pattern, or else milliseconds since 1970.
  std::shared_ptr<const DatePattern> date_pattern;
  bool days_without_time = false;
  bool dates_as_milliseconds = false;
  /// Decimals are rounded to this many significant digits, half away from zero. 0 for all.
  int decimal_digits = 0;
  TimeZone time_zone;

  /// Whether it does anything to values of `type`.
  bool Changes(const FieldType& type) const;
  /// A value that it cannot change becomes NULL, and is added to `findings`.
  Column Apply(const Column& column, Findings& findings) const;
};

}  // namespace wharf
