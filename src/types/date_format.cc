#include "types/calendar.h"
#include "types/date_pattern.h"
#include "types/digits.h"

namespace wharf {
namespace {

void AppendNumber(uint32_t value, int width, Buffer& out) {
  char* at = out.Room(width + 16);
  out.EndAt(width <= 9 && value >= PowerOfTen(width) ? WriteUnsigned(at, value)
                                                     : WriteDigits(at, value, width));
}

void AppendName(std::string_view name, int count, Buffer& out) {
  out.Append(count >= 4 ? name : name.substr(0, 3));
}

/// X gives Z for UTC and may leave the minutes out; three letters of X or x put a colon in.
void AppendOffset(char letter, int count, int64_t offset, Buffer& out) {
  if (letter == 'X' && offset == 0) return out.Append('Z');
  const auto seconds = static_cast<uint32_t>(std::abs(offset));
  out.Append(offset < 0 ? '-' : '+');
  AppendNumber(seconds / 3600, 2, out);
  const bool has_colon = letter != 'Z' && count >= 3;
  const auto append_part = [&](uint32_t part) {
    if (has_colon) out.Append(':');
    AppendNumber(part, 2, out);
  };
  if (letter == 'Z' || count > 1 || seconds % 3600 != 0) append_part(seconds / 60 % 60);
  if (seconds % 60 != 0) append_part(seconds % 60);
}

}  // namespace

void DatePattern::Format(Moment local, int64_t offset, Buffer& out) const {
  const int64_t days = FloorDivide(local.seconds, kSecondsPerDay);
  const auto second = static_cast<uint32_t>(local.seconds - days * kSecondsPerDay);
  const auto date = CivilFromDays(static_cast<int32_t>(days));
  const auto month = static_cast<unsigned>(date.month());
  for (const auto [letter, count] : tokens_) {
    switch (count == 0 ? '\0' : letter) {
      case '\0':
        out.Append(letter);
        break;
      case 'y':
      case 'u':
        AppendNumber(static_cast<int>(date.year()) % (count == 2 ? 100 : 10'000), count, out);
        break;
      case 'M':
        count >= 3 ? AppendName(kMonthNames[month - 1], count, out)
                   : AppendNumber(month, count, out);
        break;
      case 'd':
        AppendNumber(static_cast<unsigned>(date.day()), count, out);
        break;
      case 'E':
        AppendName(kDayNames[std::chrono::weekday(date).c_encoding()], count, out);
        break;
      case 'H':
        AppendNumber(second / 3600, count, out);
        break;
      case 'h':
        AppendNumber((second / 3600 + 11) % 12 + 1, count, out);
        break;
      case 'm':
        AppendNumber(second / 60 % 60, count, out);
        break;
      case 's':
        AppendNumber(second % 60, count, out);
        break;
      case 'S':
        AppendNumber(local.nanos / PowerOfTen(9 - std::min(count, 9)), std::min(count, 9), out);
        break;
      case 'a':
        out.Append(second < kSecondsPerDay / 2 ? "AM" : "PM");
        break;
      default:
        AppendOffset(letter, count, offset, out);
    }
  }
}

}  // namespace wharf
