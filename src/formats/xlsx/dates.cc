#include "formats/xlsx/dates.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "base/strings.h"
#include "types/calendar.h"
#include "types/digits.h"

namespace wharf::xlsx {
namespace {

constexpr int32_t kSerialOf1904 = 1462;
constexpr int64_t kMillisPerDay = kSecondsPerDay * 1000;

char* WriteAfter(char mark, char* out, uint32_t value, int digits) {
  *out = mark;
  return WriteDigits(out + 1, value, digits);
}

void AppendClock(uint64_t millis, Buffer& out) {
  const uint64_t hours = millis / 3'600'000;
  char* at = hours < 100 ? WriteTwoDigits(out.Room(32), hours) : WriteUnsigned(out.Room(32), hours);
  at = WriteAfter(':', WriteAfter(':', at, millis / 60'000 % 60, 2), millis / 1000 % 60, 2);
  out.EndAt(millis % 1000 == 0 ? at : WriteAfter('.', at, millis % 1000, 3));
}

}  // namespace

Shown ShownByBuiltInFormat(uint64_t id) {
  const auto within = [&](uint64_t low, uint64_t high) { return id >= low && id <= high; };
  if (id == 22 || id == 77) return Shown::kDateAndTime;
  if (id == 46 || id == 79) return Shown::kDuration;
  // Those from 27 to 36 and from 50 on are East Asian and Thai.
  if (within(18, 21) || within(32, 33) || within(45, 47) || within(75, 80)) return Shown::kTime;
  if (within(14, 17) || within(27, 36) || within(50, 58) || within(71, 81)) return Shown::kDate;
  return Shown::kNumber;
}

Shown ShownByFormat(std::string_view code) {
  std::string letters;
  for (size_t at = 0; at < code.size() && code[at] != ';'; ++at) {
    const char c = code[at];
    if (c == '\\' || c == '_' || c == '*') {
      ++at;
    } else if (c == '"' || c == '[') {
      const size_t end = std::min(code.find(c == '[' ? ']' : c, at + 1), code.size());
      const std::string inside = LowerAscii(code.substr(at + 1, end - at - 1));
      if (c == '[' && !inside.empty() && inside.find_first_not_of("hms") == std::string::npos)
        return Shown::kDuration;
      at = end;
    } else {
      letters += LowerAscii(c);
    }
  }
  const auto has = [&](const char* any) { return letters.find_first_of(any) != std::string::npos; };
  // Some programs leave a unit unquoted, as in 0.0 km. Only a fraction of a second has digits.
  const bool has_digits =
      has("#?") || (has("0") && !letters.contains("s.0") && !letters.contains("s,0"));
  if (has_digits || letters.contains("general") || letters.contains("standard"))
    return Shown::kNumber;
  if (has("hs")) return has("yd") ? Shown::kDateAndTime : Shown::kTime;
  return has("ymd") ? Shown::kDate : Shown::kNumber;
}

bool AppendSerial(double serial, Shown shown, bool from_1904, Buffer& out) {
  if (std::abs(serial) > 1e7) return false;
  const int64_t millis = std::llround(serial * kMillisPerDay);
  // A sum of hours runs past midnight, and a real moment that shows only its time lies years on.
  if (shown == Shown::kDuration ||
      (shown == Shown::kTime && millis < kFirstSureSerial * kMillisPerDay)) {
    if (millis < 0) out.Append('-');
    AppendClock(std::abs(millis), out);
    return true;
  }
  int64_t day = FloorDivide(millis, kMillisPerDay);
  const int64_t of_day = millis - day * kMillisPerDay;
  if (from_1904) {
    day += kSerialOf1904;
  } else if (day >= 0 && day < kFirstSureSerial) {
    if (day == 0 || day == kFirstSureSerial - 1) return false;
    ++day;
  }
  if (!IsCalendarDay(day - kSerialOf1970)) return false;
  const auto date = CivilFromDays(static_cast<int32_t>(day - kSerialOf1970));
  char* const at = WriteDigits(out.Room(32), static_cast<int>(date.year()), 4);
  out.EndAt(WriteAfter('-', WriteAfter('-', at, static_cast<unsigned>(date.month()), 2),
                       static_cast<unsigned>(date.day()), 2));
  if (shown != Shown::kDate || of_day != 0) {
    out.Append(' ');
    AppendClock(of_day, out);
  }
  return true;
}

}  // namespace wharf::xlsx
