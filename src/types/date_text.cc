#include "types/date_text.h"

#include <array>
#include <cstring>

#include "types/calendar.h"
#include "types/digits.h"

namespace wharf {
namespace {

/// Matches eight bytes against `shape`, in which '0' stands for any digit. On a match, byte `i` of
/// `pairs` is the two-digit number that starts at `i`.
bool MatchEight(const char* text, const char* shape, uint64_t digit_bytes, uint64_t& pairs) {
  uint64_t word = 0;
  uint64_t expected = 0;
  std::memcpy(&word, text, 8);
  std::memcpy(&expected, shape, 8);
  word ^= expected;
  pairs = word * 10 + (word >> 8);
  const uint64_t beyond_nine = (word | (word + 0x0606060606060606)) & 0xF0F0F0F0F0F0F0F0;
  return (beyond_nine | (word & ~digit_bytes)) == 0;
}

int PairAt(uint64_t pairs, int index) { return static_cast<int>(pairs >> (8 * index) & 0xFF); }

/// Reads the first ten bytes as yyyy-MM-dd.
bool ReadIsoDate(const char* text, DateText& out) {
  uint64_t pairs = 0;
  return MatchEight(text, "0000-00-", 0x00FFFF00FFFFFFFF, pairs) && IsDigit(text[8]) &&
         IsDigit(text[9]) &&
         DaysFromCivil(PairAt(pairs, 0) * 100 + PairAt(pairs, 2), PairAt(pairs, 5),
                       (text[8] - '0') * 10 + (text[9] - '0'), out.days);
}

/// Reads the first eight bytes as HH:mm:ss.
bool ReadIsoTime(const char* text, DateText& out) {
  uint64_t pairs = 0;
  return MatchEight(text, "00:00:00", 0xFFFF00FFFF00FFFF, pairs) &&
         SetTimeOfDay(PairAt(pairs, 0), PairAt(pairs, 3), PairAt(pairs, 6), out);
}

/// The spelling of most data, without a branch on each character.
bool ParseIso(std::string_view text, DateText& out) {
  if (text.size() < 10 || !ReadIsoDate(text.data(), out)) return false;
  out.has_date = true;
  if (text.size() == 10) return true;
  if (text.size() < 19 || (text[10] != ' ' && text[10] != 'T') || !ReadIsoTime(&text[11], out)) {
    return false;
  }
  TextCursor rest(text.substr(19));
  if (rest.Skip('.') && !ReadFraction(rest, out.nanos)) return false;
  if (rest.AtEnd()) return true;
  out.has_offset = true;
  return ReadOffset(rest, out.offset) && rest.AtEnd();
}

bool ReadTime(TextCursor& cursor, DateText& out) {
  int hour = 0;
  int minute = 0;
  int second = 0;
  if (cursor.ReadNumber(2, hour) == 0 || !cursor.Skip(':') || cursor.ReadNumber(2, minute) != 2) {
    return false;
  }
  if (cursor.Skip(':')) {
    if (cursor.ReadNumber(2, second) != 2) return false;
    if ((cursor.Skip('.') || cursor.Skip(',')) && !ReadFraction(cursor, out.nanos)) return false;
  }
  cursor.SkipSpaces();
  const bool afternoon = cursor.Skip("PM");
  if ((afternoon || cursor.Skip("AM")) && !ApplyHalfDay(afternoon, hour)) return false;
  cursor.SkipSpaces();
  return SetTimeOfDay(hour, minute, second, out);
}

/// Reads what follows the first number of a date and its separator.
bool ReadNumericDate(TextCursor& cursor, int first, int first_digits, char separator,
                     DateOrder order, DateText& out) {
  int second = 0;
  int third = 0;
  // 2024.1.2 is a version number.
  const int fewest = first_digits == 4 && separator == '.' ? 2 : 1;
  if (cursor.ReadNumber(2, second) < fewest || !cursor.Skip(separator)) return false;
  if (first_digits == 4) {
    return cursor.ReadNumber(2, third) >= fewest && DaysFromCivil(first, second, third, out.days);
  }
  if (first_digits > 2 || cursor.ReadNumber(4, third) != 4) return false;
  // Nobody writes the month first with dots.
  out.needs_order = separator != '.';
  if (!out.needs_order || order == DateOrder::kDayFirst ||
      (order == DateOrder::kImmaterial && first == second)) {
    return DaysFromCivil(third, second, first, out.days);
  }
  return order == DateOrder::kMonthFirst && DaysFromCivil(third, first, second, out.days);
}

bool ReadDate(TextCursor& cursor, DateOrder order, DateText& out) {
  int year = 0;
  int month = 0;
  int day = 0;
  if (const int digits = cursor.ReadNumber(4, day); digits > 0) {
    const char separator = cursor.Peek();
    if (!std::string_view("-/. ").contains(separator) || !cursor.Skip(separator)) return false;
    if (IsDigit(cursor.Peek())) {
      return separator != ' ' && ReadNumericDate(cursor, day, digits, separator, order, out);
    }
    cursor.SkipSpaces();
    if (digits > 2 || !ReadMonthName(cursor, month)) return false;
    cursor.Skip(separator);
  } else if (!ReadMonthName(cursor, month) || !cursor.SkipSpaces() ||
             cursor.ReadNumber(2, day) == 0) {
    return false;
  }
  cursor.Skip(',');
  cursor.SkipSpaces();
  return cursor.ReadNumber(4, year) == 4 && DaysFromCivil(year, month, day, out.days);
}

}  // namespace

bool ParseDateTime(std::string_view text, DateOrder order, DateText& out) {
  if (ParseIso(text, out)) [[likely]]
    return true;
  out = {.has_date = true};
  TextCursor cursor(Trim(text));
  if (!ReadDate(cursor, order, out)) return false;
  if (cursor.AtEnd()) return true;
  cursor.Skip(',');
  if ((!cursor.SkipSpaces() && !cursor.Skip("T")) || !ReadTime(cursor, out)) return false;
  out.has_offset = !cursor.AtEnd();
  return cursor.AtEnd() || (ReadOffset(cursor, out.offset) && cursor.AtEnd());
}

bool ParseTimeOfDay(std::string_view text, DateText& out) {
  TextCursor cursor(Trim(text));
  return ReadTime(cursor, out) && cursor.AtEnd();
}

bool ReadMonthName(TextCursor& cursor, int& month) {
  month = 0;
  for (const std::string_view name : kMonthNames) {
    ++month;
    if (!cursor.Skip(name.substr(0, 3))) continue;
    if (!cursor.Skip(name.substr(3)) && month == 9) cursor.Skip("t");
    return true;
  }
  return false;
}

bool ReadOffset(TextCursor& cursor, int32_t& offset) {
  offset = 0;
  if (cursor.Skip('Z') || cursor.Skip('z')) return true;
  const bool behind = cursor.Skip('-');
  if (!behind && !cursor.Skip('+')) return cursor.Skip("UTC") || cursor.Skip("GMT");
  for (int unit = 3600; unit > 0; unit /= 60) {
    int amount = 0;
    if (cursor.ReadNumber(2, amount) != 2 || amount > (unit == 3600 ? 18 : 59)) return false;
    offset += (behind ? -amount : amount) * unit;
    if (unit == 1 || (!cursor.Skip(':') && !IsDigit(cursor.Peek()))) break;
  }
  return true;
}

bool ReadFraction(TextCursor& cursor, int32_t& nanos) {
  const int digits = cursor.ReadNumber(9, nanos);
  nanos *= static_cast<int32_t>(PowerOfTen(9 - digits));
  while (cursor.Skip('0')) {
  }
  return digits > 0 && !IsDigit(cursor.Peek());
}

bool ApplyHalfDay(bool afternoon, int& hour) {
  if (hour < 1 || hour > 12) return false;
  hour = hour % 12 + (afternoon ? 12 : 0);
  return true;
}

bool SetTimeOfDay(int hour, int minute, int second, DateText& out) {
  out.has_time = true;
  out.second_of_day = hour * 3600 + minute * 60 + second;
  return hour < 24 && minute < 60 && second < 60;
}

}  // namespace wharf
