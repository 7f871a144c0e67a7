#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "types/column.h"

namespace wharf {

/// Why a value does not fit. Instances are constants, compared by address.
struct Problem {
  std::string_view reason;
  std::string_view hint;
};

inline constexpr Problem kNotANumber{"is not a number",
                                     "if it marks a missing value, pass it to --null"};
inline constexpr Problem kNotABoolean{"is not true or false",
                                      "if it marks a missing value, pass it to --null"};
inline constexpr Problem kNotADate{"is not a valid date or time",
                                   "for another spelling give --input-date-pattern"};
inline constexpr Problem kNotAUuid{"is not a UUID", ""};
inline constexpr Problem kNotJson{"is not JSON", ""};
inline constexpr Problem kNotUtf8{"is not valid UTF-8 text", "export the column as binary"};
inline constexpr Problem kEmptyText{"is an empty text, not a missing value",
                                    "pass --null '' to read it as NULL"};
inline constexpr Problem kOutOfRange{"is out of range", "widen the column"};
inline constexpr Problem kOutsideCalendar{"is outside the years 1 to 9999", ""};
inline constexpr Problem kNeedsRounding{"has more digits after the point than the column keeps",
                                        "pass --round or widen the column"};
inline constexpr Problem kInexactAsFloat{"is an integer that a float cannot hold exactly",
                                         "use a decimal column"};
inline constexpr Problem kNotFinite{"is not a finite number", "use a float or text column"};
inline constexpr Problem kHasTimeOfDay{"has a time of day, which would be lost",
                                       "use a timestamp column"};
inline constexpr Problem kSkippedLocalTime{
    "does not exist in the time zone, whose clocks skipped it", "check --time-zone"};
inline constexpr Problem kRepeatedLocalTime{"occurs twice in the time zone, whose clocks went back",
                                            "give the value an offset"};
inline constexpr Problem kTooLong{"is too long", "widen the column"};
inline constexpr Problem kRequired{"is empty, but the column needs a value", ""};

/// Not a fault: a kernel returns it to say that the value stands for NULL.
inline constexpr Problem kMissing{"", ""};

struct Finding {
  uint32_t row;
  const Problem* problem;
};

/// What converting and checking one column found.
struct Findings {
  std::vector<Finding> invalid;
  /// Values that lost digits below a microsecond.
  uint64_t cut_times = 0;

  void Add(size_t row, const Problem& problem) {
    invalid.push_back({static_cast<uint32_t>(row), &problem});
  }
};

/// Finds the values that a target cannot hold although they are of its column's type.
using ValueCheck = std::function<void(const Column&, Findings&)>;

/// Adds the problem that `check(row)` returns, if any, for each row that is not NULL.
template <typename Check>
void CheckEach(const Column& column, Findings& findings, Check check) {
  for (size_t row = 0; row < column.size; ++row) {
    if (column.IsNull(row)) continue;
    if (const Problem* problem = check(row)) [[unlikely]]
      findings.Add(row, *problem);
  }
}

}  // namespace wharf
