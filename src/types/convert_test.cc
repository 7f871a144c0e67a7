#include "types/convert.h"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <random>

#include "base/error.h"
#include "types/calendar.h"
#include "types/render.h"

namespace wharf {
namespace {

FieldType Type(std::string_view name) { return ParseFieldType(name).value_or(FieldType()); }

Column Untyped(std::string_view text) {
  return Column::Repeated(FieldType::Of(Kind::kUntyped), text, 1);
}

/// The text of the one value of `column` as a `to`, or the reason why it is not one.
std::string Outcome(const Column& column, const FieldType& to, const ConvertOptions& options = {}) {
  Findings findings;
  const Column converted = Convert(column, to, options, findings);
  if (!findings.invalid.empty()) return std::string(findings.invalid.front().problem->reason);
  return RenderValue(converted, 0).value_or("NULL");
}

struct Case {
  std::string_view setting;
  std::string_view text;
  std::string_view expected;
};

TEST(Convert, ParsesTextExactlyOrSaysWhyNot) {
  for (const Case& c : std::initializer_list<Case>{
           {"integer", "-9223372036854775808", "-9223372036854775808"},
           {"integer", "9223372036854775808", kOutOfRange.reason},
           {"integer", " 1.20e2 ", "120"},
           {"integer", "1.5", kNeedsRounding.reason},
           {"integer", "-", kNotANumber.reason},
           {"integer", "", kEmptyText.reason},
           {"decimal(5,2)", "1000", kOutOfRange.reason},
           {"decimal(5,2)", "NaN", kNotFinite.reason},
           {"decimal(50,2)", "-1e40", "-10000000000000000000000000000000000000000.00"},
           {"float", "9007199254740993", kInexactAsFloat.reason},
           {"float", "1e400", kOutOfRange.reason},
           {"float", "1e-400", kOutOfRange.reason},
           {"float", "-inf", "-Infinity"},
           {"boolean", "OFF", "false"},
           {"boolean", "truee", kNotABoolean.reason},
           {"date", "2024-02-29", "2024-02-29"},
           {"date", "1900-02-29", kNotADate.reason},
           {"date", "0000-01-01", kNotADate.reason},
           {"date", "1969-12-31 23:00", kHasTimeOfDay.reason},
           {"timestamp", "Sep 16, 2010 12:56:39 AM", "2010-09-16 00:56:39"},
           {"timestamp(0)", "2024-01-01 00:00:00.5", kNeedsRounding.reason},
           {"timestamptz", "2024-01-01T00:00:00+05:30", "2023-12-31 18:30:00+00:00"},
           {"timestamptz", "9999-12-31 23:00:00-02", kOutsideCalendar.reason},
           {"time", "2:30 pm", "14:30:00"},
           {"uuid", "{A0EEBC999C0B4EF8BB6D6BB9BD380A11}", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"},
           {"binary", "\\x00FF", "\\x00ff"},
           {"json", "{", kNotJson.reason},
       }) {
    EXPECT_EQ(Outcome(Untyped(c.text), Type(c.setting)), c.expected) << c.setting << " " << c.text;
  }
}

/// The values are compared through `key`, which shares no code with the conversions.
template <typename Value, typename Make, typename Key = std::identity>
void ExpectRoundTrip(const FieldType& type, Make make, Key key = {}) {
  Column column(type, 2000);
  auto* values = column.AllocateValues<Value>();
  for (size_t row = 0; row < column.size; ++row) values[row] = make();
  Findings findings;
  const Column text = Render(column).As(FieldType::Of(Kind::kUntyped));
  const Column back = Convert(text, type, {}, findings);
  for (size_t row = 0; row < column.size; ++row) {
    ASSERT_TRUE(!back.IsNull(row) && key(back.Values<Value>()[row]) == key(values[row]))
        << type.Name() << " " << text.Text(row);
  }
}

TEST(Convert, ReadsBackWhatItRenders) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): to be repeatable.
  const auto integer = [&] { return static_cast<int64_t>(random()) >> (random() % 64); };
  const auto day = [&] { return kFirstDay + static_cast<int>(random() % (kLastDay - kFirstDay)); };
  const auto bits = [](double x) { return std::isnan(x) ? 1 : std::bit_cast<uint64_t>(x); };
  ExpectRoundTrip<uint8_t>(Type("boolean"), [&] { return random() % 2; });
  ExpectRoundTrip<int64_t>(Type("integer"), integer);
  ExpectRoundTrip<int32_t>(Type("date"), day);
  ExpectRoundTrip<double>(
      FieldType::Float(), [&] { return std::bit_cast<double>(random()); }, bits);
  ExpectRoundTrip<double>(FieldType::Float(), [&] { return static_cast<double>(integer()); }, bits);
  ExpectRoundTrip<double>(
      FieldType::Float(32), [&] { return std::bit_cast<float>(static_cast<uint32_t>(random())); },
      bits);
  for (const int scale : {0, 2, 18, 19, 38}) {
    ExpectRoundTrip<Int128>(FieldType::Decimal(38, scale),
                            [&] { return Int128{integer()} * integer(); });
  }
  for (const Kind kind : {Kind::kTime, Kind::kTimestamp, Kind::kInstant}) {
    const auto moment = [&] {
      const int64_t midnight = kind == Kind::kTime ? 0 : day() * kSecondsPerDay;
      return Moment{midnight + static_cast<int64_t>(random() % kSecondsPerDay),
                    static_cast<int32_t>(random() % kNanosPerSecond >> (random() % 32))};
    };
    ExpectRoundTrip<Moment>(FieldType::Clock(kind, 9), moment,
                            [](Moment m) { return std::pair(m.seconds, m.nanos); });
  }
}

/// `thousandths` at `scale` places in a column of four whole digits, by schoolbook arithmetic.
std::string Rounded(int thousandths, int scale, bool round) {
  const int step = static_cast<int>(std::lround(std::pow(10, 3 - scale)));
  if (thousandths % step != 0 && !round) return std::string(kNeedsRounding.reason);
  const int kept = (std::abs(thousandths) + step / 2) / step * step;
  if (kept >= 10'000'000) return std::string(kOutOfRange.reason);
  const std::string text =
      fmt::format("{}{}.{:03}", thousandths < 0 && kept > 0 ? "-" : "", kept / 1000, kept % 1000);
  return text.substr(0, text.size() - (scale == 0 ? 4 : 3 - scale));
}

TEST(Convert, RoundsHalfAwayFromZeroFromEveryKindOfNumber) {
  for (const int around : {0, 1'250, -99'500, 9'999'500, -9'999'995}) {
    for (int value = around - 51; value <= around + 51; ++value) {
      const std::string text = fmt::format("{:.3f}", value / 1000.0);
      for (const char* from : {"string", "decimal(9,3)", "decimal(60,3)", "float"}) {
        Findings none;
        const Column column = Convert(Untyped(text), Type(from), {}, none);
        for (int i = 0; i < 8; ++i) {
          const int scale = i / 2;
          const bool round = i % 2 == 1;
          ASSERT_EQ(Outcome(column, FieldType::Decimal(4 + scale, scale), {.round = round}),
                    Rounded(value, scale, round))
              << from << " " << text << " to " << scale;
        }
      }
    }
  }
}

TEST(Convert, JoinsLocalTimesAndInstantsByTheZone) {
  for (const Case& c : std::initializer_list<Case>{
           {"Europe/Berlin", "2024-01-15 12:00", "2024-01-15 11:00:00+00:00"},
           {"Europe/Berlin", "2024-03-31 03:00", "2024-03-31 01:00:00+00:00"},
           {"Europe/Berlin", "2024-03-31 02:30", kSkippedLocalTime.reason},
           {"Europe/Berlin", "2024-10-27 02:30", kRepeatedLocalTime.reason},
           {"Europe/Berlin", "2024-10-27 02:30+01", "2024-10-27 01:30:00+00:00"},
           {"Pacific/Apia", "2011-12-30 12:00", kSkippedLocalTime.reason},
           {"-03:30", "2024-01-01", "2024-01-01 03:30:00+00:00"},
       }) {
    EXPECT_EQ(Outcome(Untyped(c.text), Type("timestamptz"), {.time_zone = TimeZone(c.setting)}),
              c.expected)
        << c.setting << " " << c.text;
  }
  EXPECT_THROW(TimeZone("Europe/Nowhere"), Error);
}

TEST(Convert, FollowsADatePattern) {
  for (const Case& c : std::initializer_list<Case>{
           {"dd/MM/yy hh:mm a", "03/04/24 12:05 PM", "2024-04-03 12:05:00"},
           {"yyyyMMddHHmmssSSS", "20240403010203450", "2024-04-03 01:02:03.450"},
           {"yyyyMMdd", "2024043", kNotADate.reason},
           {"EEE, d MMM yyyy HH:mm Z", "Wed, 3 Apr 2024 10:00 +0200", "2024-04-03 08:00:00"},
           {"d MMMM yyyy 'at' H", "3 September 2024 at 7", "2024-09-03 07:00:00"},
           {"MM/dd/yyyy", "31/12/2024", kNotADate.reason},
           {"MM/dd/yyyy", "2024-12-31", "2024-12-31 00:00:00"},
       }) {
    const Spelling spelling = {.date_pattern = std::make_shared<DatePattern>(c.setting)};
    EXPECT_EQ(Outcome(Untyped(c.text), Type("timestamp"), {.spelling = spelling}), c.expected)
        << c.setting << " " << c.text;
  }
  for (const char* wrong : {"", "YYYY-MM-dd", "yyyy-mm-dd", "yyyy-MM-dd hh:mm", "yyyy-MM 'x"}) {
    EXPECT_THROW(DatePattern{wrong}, Error) << wrong;
  }
}

}  // namespace
}  // namespace wharf
