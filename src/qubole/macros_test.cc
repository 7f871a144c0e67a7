#include "qubole/macros.h"

#include <gmock/gmock.h>

namespace wharf::qubole {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

/// A Sunday.
constexpr Time kNow = std::chrono::sys_days(2024y / 3 / 31) + 7h + 8min + 9s + 10ms;

std::string Value(const std::string& expression) {
  try {
    return EvaluateMacros(Json::array({Json::object({{"x", expression}})}), kNow)["x"];
  } catch (const Error& error) {
    return error.what();
  }
}

TEST(Macros, DatesAreThoseOfMoment) {
  const std::initializer_list<std::pair<const char*, const char*>> cases = {
      {"clone().subtract('days', 7).strftime('%Y%m%d-%H')", "20240324-07"},
      {"subtract(1, 'months').format('YYYY-MM-DD')", "2024-02-29"},
      {"subtract('1', 'M').add('y', '1').format('YY/M/D')", "25/2/28"},
      {"add('hours', 17).format('ddd, MMM D [at] h:mm A')", "Mon, Apr 1 at 12:08 AM"},
      {"startOf('week').format()", "2024-03-31T00:00:00+00:00"},
      {"startOf('isoWeek').format('YYYYMMDD')", "20240325"},
      {"startOf('quarter').unix()", "1704067200"},
      {"startOf('hour').valueOf()", "1711868400000"},
      {"endOf('month').toISOString()", "2024-03-31T23:59:59.999Z"},
      {"zone(480).format('DD HH Z')", "30 23 -08:00"},
      {"zone('+05:30').startOf('day').utc().format('DD HH:mm')", "30 18:30"},
      {"date(1).month(0).format('X SSS')", "1704092889 010"},
      {"day(-1).date()", "30"},
      {"strftime('%s %%s %j')", "1711868889 %s 091"}};
  for (const auto& [calls, expected] : cases)
    EXPECT_EQ(Value(std::string("Qubole_nominal_time.") + calls), expected) << calls;
  EXPECT_EQ(Value("moment().format('YYYYMMDD')"), "20240331");
  EXPECT_EQ(Value("moment('2024-03-01T23:00:00-02:00').format('DD HH')"), "02 01");
  EXPECT_EQ(Value("moment('01/03/2024', 'DD/MM/YYYY').format('MMMM')"), "March");
  EXPECT_EQ(Value("moment.unix(86400).date()"), "2");
  EXPECT_EQ(Value("moment(20240301, 'YYYYMMDD').format('YYYY-MM-DD')"), "2024-03-01");
  EXPECT_EQ(Value("moment(1709251200, 'X').format('YYYY-MM-DD')"), "2024-03-01");
  EXPECT_EQ(Value("moment('02-29', 'MM-DD').format('YYYY-MM-DD')"), "2024-02-29");
  EXPECT_EQ(Value("moment('05:30', 'HH:mm').format('MM-DD HH')"), "03-31 05");
}

TEST(Macros, WhatIsNotSupportedIsRefused) {
  EXPECT_THAT(Value("moment().format('Do')"), HasSubstr("\"Do\" is not supported"));
  EXPECT_THAT(Value("moment().add(1, 'fortnight')"), HasSubstr("not a unit"));
  EXPECT_THAT(Value("moment().add(1e30, 'days')"), HasSubstr("cannot be added"));
  EXPECT_THAT(Value("moment('20240230', 'YYYYMMDD')"), HasSubstr("not a time"));
  EXPECT_THAT(Value("moment().nothing"), HasSubstr("no value"));
  EXPECT_THAT(Value("1 +"), HasSubstr("SyntaxError"));
  EXPECT_THAT(Value("'a'.repeat(1e8)"), HasSubstr("out of memory"));
  EXPECT_EQ(Value("[typeof std, typeof os, typeof require, typeof print].join()"),
            "undefined,undefined,undefined,undefined");
}

TEST(Macros, LaterOnesSeeEarlierOnes) {
  const Json values = EvaluateMacros(
      R"json([{"day": "Qubole_nominal_time.clone().subtract('days', 1)"}, {"dt": "day.strftime('%d');"}, {"odd": "'$dt$'"}])json",
      kNow);
  EXPECT_EQ(Substitute("$5 $dt$$dt$/$odd$ $none$", values), "$5 3030/$dt$ $none$");
}

}  // namespace
}  // namespace wharf::qubole
