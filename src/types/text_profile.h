#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/error.h"
#include "types/batch.h"
#include "types/spelling.h"

namespace wharf {

/// What is asked of a column of untyped text, and what the user said about it.
struct TextColumnRules {
  enum class Goal : uint8_t {
    kNothing,  ///< It stays text or is not exported.
    kType,     ///< Find its type and its spelling.
    kNumbers,  ///< Its type is a number; find the spelling.
    kDates,    ///< Its type is a date; find the spelling.
  };

  Goal goal = Goal::kNothing;
  /// With kNumbers: its type is a decimal whose digits are still to be found.
  bool wants_digits = false;
  char decimal_mark = 0;  ///< 0 where not given.
  char thousands = 0;
  std::shared_ptr<const DatePattern> date_pattern;

  /// The style of numbers whose decimal mark is `mark`, with grouping.
  NumberStyle StyleWith(char mark) const {
    return {mark, thousands != 0 ? thousands : mark == '.' ? ',' : '.'};
  }
};

/// What the values of a column of text have shown so far. Profiles of batches can be merged.
struct TextProfile {
  /// Of any value.
  enum Seen : uint16_t {
    kText = 1 << 0,  ///< Something that only a string keeps.
    kBoolean = 1 << 1,
    kNumber = 1 << 2,
    kNonFinite = 1 << 3,
    kDay = 1 << 4,
    kLocalTime = 1 << 5,
    kInstant = 1 << 6,
    kNanos = 1 << 7,
    kOnlyPoint = 1 << 8,           ///< 12.75 or 1,234,567: a number only if the mark is a point.
    kOnlyComma = 1 << 9,           ///< 12,75 or 1.234,5
    kPointGroups = 1 << 10,        ///< 1.234.567, which may as well be an address or a code.
    kEitherPoint = 1 << 11,        ///< 1.234
    kEitherComma = 1 << 12,        ///< 7,400
    kEitherOrder = 1 << 13,        ///< 03/04/2024
    kSameInEitherOrder = 1 << 14,  ///< 03/03/2024
    kGroupedComma = 1 << 15,       ///< 1.234,5
  };

  /// The numbers, as they are under one decimal mark.
  struct Numbers {
    bool fraction = false;
    bool exponent = false;
    bool bare_exponent = false;  ///< 12E3, which may be a code.
    bool grouped = false;
    bool beyond_integer = false;
    bool beyond_float = false;
    int64_t integer_digits = 0;
    int64_t scale = 0;

    void Merge(const Numbers& other);
  };

  uint32_t seen = 0;
  Numbers with_point;
  Numbers with_comma;
  uint64_t only_day_first = 0;
  uint64_t only_month_first = 0;
  /// The first value that has two readings.
  std::optional<Place> ambiguous;

  bool Saw(uint32_t any) const { return (seen & any) != 0; }

  void Add(const Batch& batch, size_t column, const TextColumnRules& rules);
  /// `later` describes rows that come after these.
  void Merge(const TextProfile& later);
};

}  // namespace wharf
