#pragma once

#include <cstdint>
#include <string_view>

#include "types/text_cursor.h"

namespace wharf {

/// How a column orders day and month in spellings such as 03/04/2024.
enum class DateOrder : uint8_t {
  kUnknown,
  kDayFirst,
  kMonthFirst,
  kImmaterial,  ///< Only dates such as 03/03/2024 are read.
};

/// A date, a time of day or both, as a text gave them.
struct DateText {
  int32_t days = 0;
  int32_t second_of_day = 0;
  int32_t nanos = 0;
  int32_t offset = 0;  ///< Seconds ahead of UTC.
  bool has_date = false;
  bool has_time = false;
  bool has_offset = false;
  bool needs_order = false;  ///< The spelling is one of those that `DateOrder` settles.
};

/// Reads ISO 8601, 2024/12/31, 31/12/2024, 12/31/2024, 31.12.2024, "Sep 16, 2010" and 16-Sep-2010,
/// each with an optional time of day and offset. `out` must be fresh.
bool ParseDateTime(std::string_view text, DateOrder order, DateText& out);

/// Reads a time of day alone, such as 14:30, 14:30:05.25 or 2:30 PM.
bool ParseTimeOfDay(std::string_view text, DateText& out);

// The pieces, which date patterns share.

/// An English month name, whole or abbreviated, as 1 to 12.
bool ReadMonthName(TextCursor& cursor, int& month);
/// Z, UTC, GMT, +01, +0100 or +01:00, in seconds.
bool ReadOffset(TextCursor& cursor, int32_t& offset);
/// The digits after a second's point. False if there are none, or if they go past nanoseconds.
bool ReadFraction(TextCursor& cursor, int32_t& nanos);
/// Turns the `hour` of a 12-hour clock into that of a 24-hour clock.
bool ApplyHalfDay(bool afternoon, int& hour);
bool SetTimeOfDay(int hour, int minute, int second, DateText& out);

}  // namespace wharf
