#include "types/date_pattern.h"

#include <algorithm>

#include "base/error.h"
#include "types/calendar.h"

namespace wharf {

struct DatePattern::Fields {
  int year = 0;
  int month = 1;
  int day = 1;
  int hour = 0;
  int minute = 0;
  int second = 0;
  bool afternoon = false;
};

DatePattern::DatePattern(std::string_view pattern) : text_(pattern) {
  const auto refuse = [&](std::string_view why) {
    return Error(Code::kUsage, "the date pattern {} {}", Quoted(pattern), why)
        .Hint("use Java's letters, as in yyyy-MM-dd HH:mm:ss.SSS XXX or dd/MM/yy hh:mm a");
  };
  bool literal = false;
  for (size_t i = 0; i < pattern.size(); ++i) {
    const char c = pattern[i];
    if (pattern.substr(i).starts_with("''")) {
      tokens_.push_back({pattern[i++], 0});
    } else if (c == '\'') {
      literal = !literal;
    } else if (literal || !IsLetter(c)) {
      tokens_.push_back({c, 0});
    } else if (!std::string_view("yuMdEHhmsSaXxZ").contains(c)) {
      throw refuse(
          fmt::format("has the letter {}, which is not one of y u M d E H h m s S a X x Z", c));
    } else if (i > 0 && pattern[i - 1] == c) {
      ++tokens_.back().count;
    } else {
      tokens_.push_back({c, 1});
    }
  }
  has_date_ = Has("yuMd");
  has_time_ = Has("Hh");
  has_half_day_ = Has("h");
  if (literal) throw refuse("has a quote that is not closed");
  if (has_date_ && !(Has("yu") && Has("M"))) throw refuse("needs a year (yyyy) and a month (MM)");
  if (Has("h") != Has("a")) throw refuse("needs hh together with a, or HH alone");
  if (!has_time_ && (!has_date_ || Has("msS"))) throw refuse("needs an hour (HH)");
}

DatePattern DatePattern::DayPart() const {
  DatePattern day = *this;
  if (!has_date_) return day;
  day.has_time_ = day.has_half_day_ = false;
  day.tokens_.clear();
  std::vector<Token> literals;
  for (const Token& token : tokens_) {
    if (token.count == 0) {
      literals.push_back(token);
      continue;
    }
    if (std::string_view("yuMdE").contains(token.letter)) {
      if (!day.tokens_.empty()) day.tokens_.append_range(literals);
      day.tokens_.push_back(token);
    }
    literals.clear();
  }
  return day;
}

bool DatePattern::Has(std::string_view letters) const {
  return std::ranges::any_of(tokens_, [&](const Token& token) {
    return token.count > 0 && letters.contains(token.letter);
  });
}

bool DatePattern::Read(size_t index, TextCursor& cursor, Fields& fields, DateText& out) const {
  const auto [letter, count] = tokens_[index];
  if (count == 0) return letter == ' ' ? cursor.SkipSpaces() : cursor.Skip(letter);
  // Right beside another field, a number must have its full width: 2024111 is two dates.
  const bool packed = (index + 1 < tokens_.size() && tokens_[index + 1].count > 0) ||
                      (index > 0 && tokens_[index - 1].count > 0);
  const auto two_digits = [&](int& value) {
    return cursor.ReadNumber(2, value) >= (packed ? std::min(count, 2) : 1);
  };
  switch (letter) {
    case 'y':
    case 'u':
      if (count != 2) return cursor.ReadNumber(4, fields.year) == 4;
      if (cursor.ReadNumber(2, fields.year) != 2) return false;
      fields.year += 2000;
      return true;
    case 'M':
      return count >= 3 ? ReadMonthName(cursor, fields.month) : two_digits(fields.month);
    case 'd':
      return two_digits(fields.day);
    case 'H':
    case 'h':
      return two_digits(fields.hour);
    case 'm':
      return two_digits(fields.minute);
    case 's':
      return two_digits(fields.second);
    case 'S':
      return ReadFraction(cursor, out.nanos);
    case 'a':
      fields.afternoon = cursor.Skip("PM");
      return fields.afternoon || cursor.Skip("AM");
    case 'E':
      for (const std::string_view day : kDayNames) {
        if (cursor.Skip(day) || cursor.Skip(day.substr(0, 3))) return true;
      }
      return false;
    default:
      out.has_offset = true;
      return ReadOffset(cursor, out.offset);
  }
}

bool DatePattern::Parse(std::string_view text, DateText& out) const {
  TextCursor cursor(Trim(text));
  Fields fields;
  for (size_t i = 0; i < tokens_.size(); ++i) {
    if (!Read(i, cursor, fields, out)) return false;
  }
  out.has_date = has_date_;
  return cursor.AtEnd() && (!has_half_day_ || ApplyHalfDay(fields.afternoon, fields.hour)) &&
         (!has_time_ || SetTimeOfDay(fields.hour, fields.minute, fields.second, out)) &&
         (!has_date_ || DaysFromCivil(fields.year, fields.month, fields.day, out.days));
}

}  // namespace wharf
