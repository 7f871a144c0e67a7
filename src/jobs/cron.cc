#include "jobs/cron.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/strings.h"
#include "base/units.h"

namespace wharf {
namespace {

namespace chrono = std::chrono;
using namespace std::chrono_literals;

/// The bit of L among the days of the month.
constexpr size_t kLastDay = 0;

struct CronField {
  std::string_view name;
  uint64_t least;
  uint64_t most;
  /// Three letters for each value.
  std::string_view words;

  Error Wrong(std::string_view text) const {
    return {Code::kUsage, "the cron expression has {} for its {}, which runs from {} to {}",
            Quoted(text), name,
            least,        most};
  }

  uint64_t Value(const std::string& text) const {
    const size_t word = text.size() == 3 ? words.find(text) : std::string_view::npos;
    const uint64_t value = word != std::string_view::npos && word % 3 == 0
                               ? least + word / 3
                               : ParseCount(text).value_or(UINT64_MAX);
    if (value < least || value > most) throw Wrong(text);
    return value;
  }

  void Add(const std::string& item, std::bitset<64>& values) const {
    const size_t slash = item.find('/');
    const std::string range = item.substr(0, slash);
    const uint64_t step =
        slash == std::string::npos ? 1 : ParseCount(item.substr(slash + 1)).value_or(0);
    const size_t dash = range.find('-');
    const bool is_all = range == "*" || range == "?";
    const uint64_t first = is_all ? least : Value(range.substr(0, dash));
    uint64_t last = is_all || slash != std::string::npos ? most : first;
    if (dash != std::string::npos) last = Value(range.substr(dash + 1));
    // Sunday is 0 and 7.
    if (most == 7 && last == 0 && first > 0) last = most;
    if (step == 0 || step > most + 1 || last < first) throw Wrong(item);
    for (uint64_t value = first; value <= last; value += step) values.set(value);
  }

  std::bitset<64> Parse(const std::string& text) const {
    std::bitset<64> values;
    for (const std::string& item : Split(text, ','))
      item == "l" && name == "day" ? void(values.set(kLastDay)) : Add(item, values);
    return values;
  }
};

std::vector<std::string> FieldsOf(const std::string& expression) {
  constexpr auto kShort =
      std::to_array<std::pair<std::string_view, std::string_view>>({{"@hourly", "0 * * * *"},
                                                                    {"@daily", "0 0 * * *"},
                                                                    {"@weekly", "0 0 * * 0"},
                                                                    {"@monthly", "0 0 1 * *"},
                                                                    {"@yearly", "0 0 1 1 *"}});
  std::string text = ReplaceAll(LowerAscii(Trim(expression)), "\t", " ");
  for (const auto& [word, meaning] : kShort) {
    if (text == word) text = meaning;
  }
  std::vector<std::string> fields = Split(text, ' ');
  std::erase(fields, "");
  if (fields.size() == 5) return fields;
  throw Error(Code::kUsage, "{} is not a schedule", Quoted(expression))
      .Hint(
          "give manual, after-workbook, after-inputs, or cron's minute, hour, day, month and "
          "weekday, as in \"0 5 * * MON\"");
}

}  // namespace

Cron::Cron(const std::string& expression, const std::string& zone) {
  const std::vector<std::string> fields = FieldsOf(expression);
  minutes_ = CronField{"minute", 0, 59}.Parse(fields[0]);
  hours_ = CronField{"hour", 0, 23}.Parse(fields[1]);
  days_ = CronField{"day", 1, 31}.Parse(fields[2]);
  months_ = CronField{"month", 1, 12, "janfebmaraprmayjunjulaugsepoctnovdec"}.Parse(fields[3]);
  weekdays_ = CronField{"weekday", 0, 7, "sunmontuewedthufrisat"}.Parse(fields[4]);
  if (weekdays_[7]) weekdays_.set(0);
  const auto is_restricted = [](const std::string& field) { return field != "*" && field != "?"; };
  takes_either_day_ = is_restricted(fields[2]) && is_restricted(fields[4]);
  try {
    zone_ = chrono::locate_zone(zone);
  } catch (const std::runtime_error&) {
    throw Error(Code::kUsage, "{} is not a time zone", Quoted(zone))
        .Hint("give a name such as Europe/Berlin");
  }
  NextLocal({});
}

bool Cron::IsOn(chrono::sys_days day) const {
  const chrono::year_month_day date(day);
  const bool is_last = chrono::year_month_day(day + chrono::days(1)).day() == 1d;
  const bool by_date = days_[static_cast<unsigned>(date.day())] || (is_last && days_[kLastDay]);
  const bool by_week = weekdays_[chrono::weekday(day).c_encoding()];
  return months_[static_cast<unsigned>(date.month())] &&
         (takes_either_day_ ? by_date || by_week : by_date && by_week);
}

chrono::sys_seconds Cron::NextLocal(chrono::sys_seconds from) const {
  // Leap days can be eight years apart.
  const chrono::sys_seconds end = from + chrono::days(9 * 366);
  for (auto time = chrono::ceil<chrono::minutes>(from); time < end;) {
    const auto day = chrono::floor<chrono::days>(time);
    const chrono::hh_mm_ss clock(time - day);
    if (!IsOn(day)) {
      time = day + 24h;
    } else if (!hours_[clock.hours().count()]) {
      time = day + clock.hours() + 1h;
    } else if (!minutes_[clock.minutes().count()]) {
      time += 1min;
    } else {
      return time;
    }
  }
  throw Error(Code::kUsage, "the cron expression names a day that no year has");
}

chrono::sys_seconds Cron::Next(chrono::sys_seconds time) const {
  const bool has_fixed_hours = hours_.count() < 24;
  // From one period with a constant offset to the next.
  for (time += 1s;;) {
    const chrono::sys_info period = zone_->get_info(time);
    chrono::sys_seconds from = time + period.offset;
    if (has_fixed_hours && period.begin > time - 24h) {
      const chrono::sys_seconds clock_before =
          period.begin + zone_->get_info(period.begin - 1s).offset;
      if (time == period.begin && NextLocal(clock_before) < from) return time;
      from = std::max(from, clock_before);
    }
    const chrono::sys_seconds next = NextLocal(from) - period.offset;
    if (next < period.end) return next;
    time = period.end;
  }
}

}  // namespace wharf
