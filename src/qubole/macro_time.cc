#include "qubole/macro_time.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.h"
#include "base/strings.h"
#include "types/calendar.h"
#include "types/date_text.h"

namespace wharf::qubole {
namespace {

namespace chrono = std::chrono;
using namespace std::chrono_literals;

struct Unit {
  std::string_view name;
  std::string_view letter;
  int months;
  chrono::milliseconds length;
};

constexpr auto kUnits = std::to_array<Unit>({{"year", "y", 12, {}},
                                             {"quarter", "Q", 3, {}},
                                             {"month", "M", 1, {}},
                                             {"week", "w", 0, 7 * 24h},
                                             {"isoweek", "W", 0, 7 * 24h},
                                             {"day", "d", 0, 24h},
                                             {"hour", "h", 0, 1h},
                                             {"minute", "m", 0, 1min},
                                             {"second", "s", 0, 1s},
                                             {"millisecond", "ms", 0, 1ms}});

const Unit& UnitNamed(std::string_view name) {
  const std::string lower = LowerAscii(name);
  for (const Unit& unit : kUnits) {
    if (name == unit.letter || lower == unit.name || lower == fmt::format("{}s", unit.name))
      return unit;
  }
  throw Error(Code::kUsage, "{} is not a unit of time", Quoted(name));
}

/// Moment's tokens, as strftime writes them.
constexpr auto kTokens = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"YYYY", "%Y"}, {"YY", "%y"},   {"GGGG", "%G"}, {"MMMM", "%B"}, {"MMM", "%b"}, {"MM", "%m"},
     {"M", "%-m"},   {"DDDD", "%j"}, {"DDD", "%-j"}, {"DD", "%d"},   {"D", "%-d"},  {"dddd", "%A"},
     {"ddd", "%a"},  {"d", "%w"},    {"E", "%u"},    {"WW", "%V"},   {"W", "%-V"},  {"HH", "%H"},
     {"H", "%-H"},   {"hh", "%I"},   {"h", "%-I"},   {"mm", "%M"},   {"m", "%-M"},  {"ss", "%S"},
     {"s", "%-S"},   {"A", "%p"},    {"a", "%P"},    {"ZZ", "%z"},   {"X", "%s"}});

/// `own` has the text of the tokens that strftime lacks.
std::string AsStrftime(std::string_view pattern,
                       std::initializer_list<std::pair<std::string_view, std::string>> own) {
  std::string translated;
  while (!pattern.empty()) {
    const char letter = pattern.front();
    size_t length = 1;
    if (const size_t close = pattern.find(']'); letter == '[' && close != std::string_view::npos) {
      translated += ReplaceAll(pattern.substr(1, close - 1), "%", "%%");
      length = close + 1;
    } else if (std::string_view("YGgQMDdEeWwHhmsSAaZzXLl").contains(letter)) {
      length = std::min(pattern.find_first_not_of(letter), pattern.size());
      if (length == 1 && pattern.substr(1).starts_with('o')) ++length;
      const std::string_view token = pattern.substr(0, length);
      const auto is_it = [&](const auto& entry) { return entry.first == token; };
      const auto* const known = std::ranges::find_if(kTokens, is_it);
      const auto* const other = std::ranges::find_if(own, is_it);
      if (known == kTokens.end() && other == own.end())
        throw Error(Code::kUsage, "the token {} is not supported", Quoted(token));
      translated += known != kTokens.end() ? known->second : other->second;
    } else {
      translated += letter == '%' ? "%%" : std::string(1, letter);
    }
    pattern.remove_prefix(length);
  }
  return translated;
}

Error NoTime(const std::string& text) { return {Code::kUsage, "{} is not a time", Quoted(text)}; }

}  // namespace

MacroTime MacroTime::Parse(const std::string& text, const std::string& pattern, Time now) {
  if (pattern.empty()) {
    DateText date;
    if (!ParseDateTime(text, DateOrder::kUnknown, date) || !date.has_date || date.needs_order)
      throw NoTime(text);
    return {Time(chrono::days(date.days) + chrono::seconds(date.second_of_day - date.offset) +
                 chrono::milliseconds(date.nanos / 1'000'000))};
  }
  // What the pattern leaves out at its front is as it is now, and the rest is at its start.
  const auto has = [&](const char* letters) {
    return pattern.find_first_of(letters) != std::string::npos;
  };
  const std::tm today = MacroTime{now}.Fields();
  std::tm fields = {.tm_mday = has("YMD") ? 1 : today.tm_mday,
                    .tm_mon = has("YM") || pattern.contains("DDD") ? 0 : today.tm_mon,
                    .tm_year = today.tm_year};
  const char* const end =
      strptime(text.c_str(), AsStrftime(pattern, {{"Z", "%z"}}).c_str(), &fields);
  const chrono::seconds ahead(fields.tm_gmtoff);
  const int day = fields.tm_mday;
  const chrono::seconds local(timegm(&fields));
  if (end == nullptr || *end != '\0' || fields.tm_mday != day) throw NoTime(text);
  return {Time(local - ahead)};
}

void MacroTime::Add(double amount, std::string_view unit_name) {
  constexpr double kMonthMillis = 2.6e9;
  constexpr double kFarthestMillis = 3e14;
  const Unit& unit = UnitNamed(unit_name);
  const double millis = amount * static_cast<double>(unit.length.count());
  const double months = amount * unit.months;
  if (!(std::abs(millis + months * kMonthMillis) < kFarthestMillis) || months != std::round(months))
    throw Error(Code::kUsage, "{} cannot be added as {}s", amount, unit.name);
  const auto day = chrono::floor<chrono::days>(time + offset);
  chrono::year_month_day date = chrono::year_month_day(day) + chrono::months(std::lround(months));
  if (!date.ok()) date = date.year() / date.month() / chrono::last;
  time += chrono::sys_days(date) - day + chrono::milliseconds(std::llround(millis));
  if (!IsCalendarSecond(chrono::floor<chrono::seconds>(time).time_since_epoch().count()))
    throw Error(Code::kUsage, "the time is outside the years 1 to 9999");
}

void MacroTime::StartOf(std::string_view unit_name) {
  const Unit& unit = UnitNamed(unit_name);
  const Time local = time + offset;
  const auto day = chrono::floor<chrono::days>(local);
  Time start = day;
  if (unit.months > 0) {
    const int month = Fields().tm_mon / unit.months * unit.months + 1;
    start = chrono::sys_days(chrono::year_month_day(day).year() / month / 1);
  } else if (unit.length > 24h) {
    start -= chrono::weekday(day) - (unit.name == "week" ? chrono::Sunday : chrono::Monday);
  } else {
    start = local - (local - day) % unit.length;
  }
  time = start - offset;
}

void MacroTime::EndOf(std::string_view unit) {
  StartOf(unit);
  Add(1, unit);
  time -= 1ms;
}

int64_t MacroTime::Get(std::string_view field) const {
  const std::tm fields = Fields();
  if (field == "date") return fields.tm_mday;
  const std::string_view unit = UnitNamed(field).name;
  if (unit == "year") return fields.tm_year + 1900;
  if (unit == "month") return fields.tm_mon;
  if (unit == "day") return fields.tm_wday;
  if (unit == "hour") return fields.tm_hour;
  if (unit == "minute") return fields.tm_min;
  if (unit == "second") return fields.tm_sec;
  if (unit == "millisecond") return (time - chrono::floor<chrono::seconds>(time)).count();
  throw Error(Code::kUsage, "{} is not supported as a field", Quoted(field));
}

void MacroTime::Set(std::string_view field, double value) {
  Add(value - static_cast<double>(Get(field)), field == "date" ? "day" : field);
}

std::string MacroTime::Format(std::string_view pattern) const {
  const int64_t minutes = std::abs(offset.count());
  return Strftime(AsStrftime(pattern, {{"SSS", fmt::format("{:03}", Get("ms"))},
                                       {"Q", std::to_string(Get("month") / 3 + 1)},
                                       {"Z", fmt::format("{}{:02}:{:02}", offset < 0min ? '-' : '+',
                                                         minutes / 60, minutes % 60)}}));
}

std::string MacroTime::Strftime(const std::string& pattern) const {
  // The library's own %s would go by this machine's zone.
  const std::string seconds =
      std::to_string(chrono::floor<chrono::seconds>(time).time_since_epoch().count());
  const std::string own =
      ReplaceAll(ReplaceAll(ReplaceAll(pattern, "%%", "\1"), "%s", seconds), "\1", "%%");
  const std::tm fields = Fields();
  std::string text(32 * own.size() + 1, '\0');
  text.resize(std::strftime(text.data(), text.size(), own.c_str(), &fields));
  return text;
}

std::tm MacroTime::Fields() const {
  std::tm fields =
      fmt::gmtime(chrono::floor<chrono::seconds>(time + offset).time_since_epoch().count());
  fields.tm_gmtoff = chrono::seconds(offset).count();
  fields.tm_zone = offset == 0min ? "UTC" : "";
  return fields;
}

}  // namespace wharf::qubole
