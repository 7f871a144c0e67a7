#pragma once

#include <compare>
#include <optional>
#include <string>
#include <vector>

#include "types/column.h"
#include "types/findings.h"

namespace wharf {

/// Values on one axis compare exactly, whatever their types. A day begins at its midnight.
enum class Axis : uint8_t { kNumber, kLocalTime, kInstant };

/// Nothing for a type without an exact order, floats among them.
std::optional<Axis> AxisOf(const FieldType& type);

/// A place on an axis: a number, or seconds since 1970.
struct Mark {
  /// Rounded down.
  Int128 whole = 0;
  /// What is left, in units of the 38th decimal place.
  Int128 fraction = 0;

  static Mark At(Moment moment);
  Moment AsMoment() const;

  /// Stops short of overflowing, below any value.
  Mark operator-(const Mark& distance) const;
  auto operator<=>(const Mark&) const = default;
};

/// For a column whose type has an axis. Rows that are NULL or get a finding have no valid mark.
std::vector<Mark> MarksOf(const Column& values, Findings& findings);

/// The type that holds every value of the axis.
FieldType WidestType(Axis axis);
/// A column of that type and one row.
Column ValueAt(const Mark& mark, Axis axis);

/// The value's standard text.
std::string MarkText(const Mark& mark, Axis axis);
std::optional<Mark> ParseMark(std::string_view text, Axis axis);

/// Tells a source that rows whose `field` is outside a range will be dropped, so that it may leave
/// them unread.
struct Bound {
  size_t field = 0;
  Axis axis = Axis::kNumber;
  std::optional<Mark> least;
  std::optional<Mark> below;
  bool keeps_nulls = false;

  bool Excludes(const Mark& lowest, const Mark& highest) const {
    return (least && highest < *least) || (below && lowest >= *below);
  }
};

}  // namespace wharf
