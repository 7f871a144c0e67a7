#include "types/calendar.h"
#include "types/convert_kernels.h"
#include "types/kernel.h"

namespace wharf {
namespace {

/// Fits moments to one target type: its zone, its digits and the calendar.
class TimeFitter {
 public:
  TimeFitter(const FieldType& to, const ConvertOptions& options, Findings& findings)
      : kind_(to.kind),
        scale_(to.scale),
        step_(static_cast<uint32_t>(PowerOfTen(9 - to.scale))),
        round_(options.round),
        zone_(options.time_zone),
        findings_(findings) {}

  const Problem* Fit(Moment value, bool is_instant, Moment& out) {
    if (const Problem* problem = ChangeClock(value, is_instant)) return problem;
    const uint32_t excess = scale_ == 6 ? value.nanos % 1000U : value.nanos % step_;
    if (excess != 0) [[unlikely]] {
      if (!round_ && scale_ < 6) return &kNeedsRounding;
      value.nanos -= static_cast<int32_t>(excess);
      if (!round_) {
        ++findings_.cut_times;
      } else if (2 * excess >= step_) {
        value.nanos += static_cast<int32_t>(step_);
        if (value.nanos == kNanosPerSecond) value = {value.seconds + 1, 0};
      }
    }
    out = value;
    if (kind_ == Kind::kTime) {
      return value.seconds >= 0 && value.seconds < kSecondsPerDay ? nullptr : &kOutOfRange;
    }
    return IsCalendarSecond(value.seconds) ? nullptr : &kOutsideCalendar;
  }

  const Problem* Fit(Moment value, bool is_instant, int32_t& days) {
    if (const Problem* problem = ChangeClock(value, is_instant)) return problem;
    if (!IsCalendarSecond(value.seconds)) return &kOutsideCalendar;
    days = static_cast<int32_t>(value.seconds / kSecondsPerDay);
    return value.seconds % kSecondsPerDay == 0 && value.nanos == 0 ? nullptr : &kHasTimeOfDay;
  }

 private:
  const Problem* ChangeClock(Moment& value, bool is_instant) {
    if (is_instant == (kind_ == Kind::kInstant)) return nullptr;
    if (!IsCalendarDay(value.seconds / kSecondsPerDay)) return &kOutsideCalendar;
    if (!is_instant) return zone_.ToUtc(value.seconds, value.seconds);
    value.seconds = zone_.ToLocal(value.seconds);
    return nullptr;
  }

  Kind kind_;
  int scale_;
  uint32_t step_;  ///< The nanoseconds in the last digit kept.
  bool round_;
  TimeZone zone_;
  Findings& findings_;
};

template <typename Value>
Column ParseInto(const Column& text, const FieldType& to, const ConvertOptions& options,
                 Findings& findings) {
  TimeFitter fitter(to, options, findings);
  const Spelling& spelling = options.spelling;
  const auto parse_time = [&](std::string_view value, DateText& parsed) {
    if (spelling.date_pattern != nullptr && spelling.date_pattern->Parse(value, parsed)) {
      return !parsed.has_date && !parsed.has_offset;
    }
    return ParseTimeOfDay(value, parsed = {});
  };
  const bool time_alone = to.kind == Kind::kTime;
  return MapValues<Value>(text, to, findings, [&](size_t row, Value& out) {
    DateText parsed;
    if (!(time_alone ? parse_time(text.Text(row), parsed)
                     : spelling.ParseDate(text.Text(row), parsed))) {
      return Unparsed(text, row, kNotADate);
    }
    const int64_t seconds = parsed.days * kSecondsPerDay + parsed.second_of_day - parsed.offset;
    return fitter.Fit({seconds, parsed.nanos}, parsed.has_offset, out);
  });
}

template <typename Value>
Column ConvertInto(const Column& column, const FieldType& to, const ConvertOptions& options,
                   Findings& findings) {
  TimeFitter fitter(to, options, findings);
  if (column.type.kind == Kind::kDate) {
    const auto* days = column.Values<int32_t>();
    return MapValues<Value>(column, to, findings, [&](size_t row, Value& out) {
      return fitter.Fit({days[row] * kSecondsPerDay, 0}, false, out);
    });
  }
  const auto* moments = column.Values<Moment>();
  const bool is_instant = column.type.kind == Kind::kInstant;
  return MapValues<Value>(column, to, findings, [&](size_t row, Value& out) {
    return fitter.Fit(moments[row], is_instant, out);
  });
}

}  // namespace

Column ParseTimes(const Column& text, const FieldType& to, const ConvertOptions& options,
                  Findings& findings) {
  return to.kind == Kind::kDate ? ParseInto<int32_t>(text, to, options, findings)
                                : ParseInto<Moment>(text, to, options, findings);
}

Column ConvertTimes(const Column& column, const FieldType& to, const ConvertOptions& options,
                    Findings& findings) {
  if (to.kind != Kind::kDate) return ConvertInto<Moment>(column, to, options, findings);
  if (column.type.kind != Kind::kDate) return ConvertInto<int32_t>(column, to, options, findings);
  return KeepValid(column, to, findings, [days = column.Values<int32_t>()](size_t row) {
    return IsCalendarDay(days[row]) ? nullptr : &kOutsideCalendar;
  });
}

}  // namespace wharf
