#include "connectors/mysql/value_checks.h"

#include <simdutf.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <ranges>

#include "base/strings.h"

namespace wharf::mysql {
namespace {

constexpr Problem kNotFiniteHere{"is not a finite number, and MySQL holds no other",
                                 "use a text column"};
constexpr Problem kTooManyPlaces{"has more digits after the point than the column keeps",
                                 "use a DOUBLE column without a scale"};
constexpr Problem kOutsideTimestamp{"is outside the years 1970 to 2038, which a TIMESTAMP holds",
                                    "use a DATETIME column"};
constexpr Problem kOutsideCharset{"has a character that the column's character set lacks",
                                  "convert the column to utf8mb4"};
constexpr Problem kEndsWithSpace{"ends with a space, which a CHAR column drops",
                                 "use a VARCHAR column"};
constexpr Problem kWouldBePadded{"is shorter than its BINARY column, which would pad it",
                                 "use a VARBINARY column"};
constexpr Problem kNotAMember{"is not among the values that the column lists", ""};
constexpr Problem kLongJsonNumber{"has a number with more digits than MySQL's JSON keeps",
                                  "use a text column"};

template <typename Number>
bool Parse(std::string_view text, Number& number) {
  const auto [end, fault] = std::from_chars(text.begin(), text.end(), number);
  return fault == std::errc() && end == text.end();
}

std::string SignificantDigits(std::string_view number) {
  std::string digits(number.substr(0, number.find_first_of("eE")));
  std::erase_if(digits, [](char c) { return !IsDigit(c); });
  digits.erase(digits.find_last_not_of('0') + 1);
  return digits.erase(0, digits.find_first_not_of('0'));
}

bool JsonKeeps(std::string_view number) {
  int64_t whole = 0;
  uint64_t large = 0;
  double value = 0;
  if (Parse(number, whole) || Parse(number, large)) return true;
  if (!Parse(number, value)) return false;
  std::array<char, 32> text{};
  const char* end =
      std::to_chars(text.begin(), text.end(), value, std::chars_format::scientific).ptr;
  return SignificantDigits({text.data(), end}) == SignificantDigits(number);
}

bool JsonKeepsNumbersOf(std::string_view json) {
  for (size_t at = 0; at < json.size(); ++at) {
    if (json[at] == '"') {
      for (++at; at < json.size() && json[at] != '"'; ++at)
        at += static_cast<size_t>(json[at] == '\\');
    } else if (json[at] == '-' || IsDigit(json[at])) {
      const std::string_view number =
          json.substr(at, json.find_first_not_of("+-.eE0123456789", at) - at);
      if (!JsonKeeps(number)) return false;
      at += number.size() - 1;
    }
  }
  return true;
}

}  // namespace

ValueCheck CheckRange(Int128 lowest, Int128 highest) {
  return [=](const Column& column, Findings& findings) {
    const bool is_wide = column.type.kind == Kind::kDecimal;
    CheckEach(column, findings, [&](size_t row) {
      const Int128 value = is_wide ? column.Values<Int128>()[row] : column.Values<int64_t>()[row];
      return value < lowest || value > highest ? &kOutOfRange : nullptr;
    });
  };
}

void CheckNotNegative(const Column& column, Findings& findings) {
  CheckEach(column, findings, [&](size_t row) {
    const bool is_negative = column.type.IsStoredAsText() ? column.Text(row).starts_with('-')
                                                          : column.Values<Int128>()[row] < 0;
    return is_negative ? &kOutOfRange : nullptr;
  });
}

ValueCheck CheckFloat(bool is_unsigned, int places) {
  return [=, unit = std::pow(10.0, places)](const Column& column, Findings& findings) {
    CheckEach(column, findings, [&](size_t row) -> const Problem* {
      const double value = column.Values<double>()[row];
      if (!std::isfinite(value)) return &kNotFiniteHere;
      if (is_unsigned && value < 0) return &kOutOfRange;
      if (places < 0) return nullptr;
      const double rounded = std::rint(value * unit) / unit;
      const bool stays = column.type.bits == 32
                             ? static_cast<float>(rounded) == static_cast<float>(value)
                             : rounded == value;
      return stays ? nullptr : &kTooManyPlaces;
    });
  };
}

void CheckTimestampRange(const Column& column, Findings& findings) {
  CheckEach(column, findings, [&](size_t row) {
    const int64_t seconds = column.Values<Moment>()[row].seconds;
    return seconds < 1 || seconds > INT32_MAX ? &kOutsideTimestamp : nullptr;
  });
}

ValueCheck CheckText(TextLimits limits) {
  return [=](const Column& column, Findings& findings) {
    CheckEach(column, findings, [&](size_t row) -> const Problem* {
      const std::string_view text = column.Text(row);
      if (text.size() > limits.bytes) return &kTooLong;
      if (text.size() > limits.characters &&
          simdutf::count_utf8(text.data(), text.size()) > limits.characters)
        return &kTooLong;
      if (limits.drops_padding && text.ends_with(' ')) return &kEndsWithSpace;
      const auto is_lacking = [&](char byte) {
        return static_cast<uint8_t>(byte) > limits.highest_byte;
      };
      return limits.highest_byte < UINT8_MAX && std::ranges::any_of(text, is_lacking)
                 ? &kOutsideCharset
                 : nullptr;
    });
  };
}

ValueCheck CheckBytes(uint64_t most, bool is_fixed) {
  return [=](const Column& column, Findings& findings) {
    CheckEach(column, findings, [&](size_t row) {
      return column.Length(row) > most               ? &kTooLong
             : is_fixed && column.Length(row) < most ? &kWouldBePadded
                                                     : nullptr;
    });
  };
}

ValueCheck CheckMembers(std::vector<std::string> members, bool several) {
  std::ranges::sort(members);
  return [members = std::move(members), several](const Column& column, Findings& findings) {
    const auto is_member = [&](const auto& text) {
      return std::ranges::binary_search(members, std::string_view(text), std::less());
    };
    CheckEach(column, findings, [&](size_t row) {
      const std::string_view text = column.Text(row);
      const bool fits =
          several ? std::ranges::all_of(std::views::split(text, ','), is_member) : is_member(text);
      return fits ? nullptr : &kNotAMember;
    });
  };
}

void CheckJsonNumbers(const Column& column, Findings& findings) {
  CheckEach(column, findings, [&](size_t row) {
    return JsonKeepsNumbersOf(column.Text(row)) ? nullptr : &kLongJsonNumber;
  });
}

}  // namespace wharf::mysql
