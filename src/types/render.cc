#include "types/render.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/strings.h"
#include "types/calendar.h"
#include "types/digits.h"
#include "types/json_text.h"
#include "types/kernel.h"

namespace wharf {
namespace {

constexpr size_t kLongestNumber = 40;

template <size_t kSize>
char* WriteLiteral(char* out, const char (&text)[kSize]) {  // NOLINT(*-avoid-c-arrays)
  std::memcpy(out, text, kSize - 1);
  return out + kSize - 1;
}

char* WriteHex(char* out, std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  for (const char byte : bytes) {
    *out++ = kDigits[static_cast<unsigned char>(byte) >> 4];
    *out++ = kDigits[byte & 15];
  }
  return out;
}

char* WriteSign(char* out, bool negative) {
  *out = '-';
  return out + static_cast<int>(negative);
}

[[gnu::always_inline]] inline char* WriteInteger(char* out, int64_t value) {
  const auto bits = static_cast<uint64_t>(value);
  return WriteUnsigned(WriteSign(out, value < 0), value < 0 ? -bits : bits);
}

/// Most doubles in tables were once decimals of a few places. Any decimal of 15 digits is the only
/// one that short with its double, so where one converts back, it is the shortest spelling.
char* TryWriteShortDouble(char* out, double value) {
  const double magnitude = std::abs(value);
  if (std::isnan(value) || magnitude < 1e-4 || magnitude >= 1e9) return nullptr;
  const bool is_small = magnitude < 1e7;
  const double unit = is_small ? 1e8 : 1e6;
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): the result is checked.
  const auto scaled = static_cast<int64_t>(magnitude * unit + 0.5);
  if (static_cast<double>(scaled) / unit != magnitude) return nullptr;
  const auto whole = static_cast<int64_t>(magnitude);
  const uint64_t fraction =
      EightDigits(is_small ? scaled - whole * 100'000'000 : (scaled - whole * 1'000'000) * 100);
  out = WriteUnsigned(WriteSign(out, value < 0), whole);
  *out++ = '.';
  return WriteLastDigits(out, fraction, 8) - std::countl_zero(fraction | 1) / 8;
}

template <typename Float>
char* WriteFloat(char* out, Float value) {
  if constexpr (std::is_same_v<Float, double>) {
    if (char* end = TryWriteShortDouble(out, value)) return end;
  }
  if (!std::isfinite(value)) [[unlikely]] {
    if (std::isnan(value)) return WriteLiteral(out, "NaN");
    return value < 0 ? WriteLiteral(out, "-Infinity") : WriteLiteral(out, "Infinity");
  }
  // Where a float stops holding every integer, fixed notation would show digits that mean nothing.
  constexpr auto kFixedBelow = static_cast<Float>(sizeof(Float) == 4 ? 1e7 : 1e15);
  const Float magnitude = std::abs(value);
  if (magnitude >= kFixedBelow || (magnitude < static_cast<Float>(1e-4) && value != 0)) {
    return std::to_chars(out, out + kLongestNumber, value, std::chars_format::scientific).ptr;
  }
  out = std::to_chars(out, out + kLongestNumber, value, std::chars_format::fixed).ptr;
  // A whole float keeps a point, so that it is not taken for an integer.
  return static_cast<Float>(static_cast<int64_t>(value)) == value ? WriteLiteral(out, ".0") : out;
}

/// Writes 16 digits and the `kMore` before them, with leading zeros.
template <int kMore>
char* WriteLongDigits(char* out, uint64_t value) {
  constexpr uint64_t kEight = 100'000'000;
  out = WriteLastDigits(out, EightDigits(value / (kEight * kEight)), kMore);
  out = WriteLastDigits(out, EightDigits(value / kEight % kEight), 8);
  return WriteLastDigits(out, EightDigits(value % kEight), 8);
}

/// For digits or a scale beyond 64 bits. Dividing those is slow, so it is done once. Copies of a
/// fixed size are much faster than exact ones.
char* WriteLongDecimal(char* out, UInt128 magnitude, int scale) {
  constexpr int kAllDigits = kMaxDecimalDigits + 1;
  constexpr auto kUnit = static_cast<uint64_t>(kPowersOfTen[19]);
  const auto high = static_cast<uint64_t>(magnitude / kUnit);
  std::array<char, 2 * kLongestNumber> digits{};
  WriteLongDigits<3>(WriteLongDigits<4>(digits.data(), high),
                     static_cast<uint64_t>(magnitude) - high * kUnit);
  const char* const point = digits.data() + kAllDigits - scale;
  const char* first = digits.data();
  while (first + 1 < point && *first == '0') ++first;
  std::memcpy(out, first, kLongestNumber);
  out += point - first;
  if (scale == 0) return out;
  *out++ = '.';
  std::memcpy(out, point, kLongestNumber);
  return out + scale;
}

char* WriteDecimal(char* out, Int128 value, int scale) {
  out = WriteSign(out, value < 0);
  const UInt128 magnitude = Magnitude(value);
  const auto unit = static_cast<UInt128>(kPowersOfTen[scale]);
  if ((magnitude | unit) >> 64 != 0) return WriteLongDecimal(out, magnitude, scale);
  const auto [digits, divisor] = std::pair<uint64_t, uint64_t>(magnitude, unit);
  out = WriteUnsigned(out, digits / divisor);
  if (scale == 0) return out;
  *out++ = '.';
  return WriteDigits(out, digits % divisor, scale);
}

char* WriteDate(char* out, int64_t days) {
  // Such a value is only ever shown, in the message that rejects it.
  if (!IsCalendarDay(days)) [[unlikely]] {
    return WriteLiteral(WriteInteger(WriteLiteral(out, "(day "), days), " after 1970)");
  }
  const auto date = CivilFromDays(static_cast<int32_t>(days));
  const auto year = static_cast<uint32_t>(static_cast<int>(date.year()));
  out = WriteTwoDigits(WriteTwoDigits(out, year / 100), year % 100);
  *out++ = '-';
  out = WriteTwoDigits(out, static_cast<unsigned>(date.month()));
  *out++ = '-';
  return WriteTwoDigits(out, static_cast<unsigned>(date.day()));
}

char* WriteTime(char* out, uint32_t seconds, uint32_t nanos) {
  out = WriteTwoDigits(out, seconds / 3600 % 100);
  *out++ = ':';
  out = WriteTwoDigits(out, seconds / 60 % 60);
  *out++ = ':';
  out = WriteTwoDigits(out, seconds % 60);
  if (nanos == 0) return out;
  *out++ = '.';
  if (nanos % 1'000'000 == 0) return WriteDigits(out, nanos / 1'000'000, 3);
  return nanos % 1000 == 0 ? WriteDigits(out, nanos / 1000, 6) : WriteDigits(out, nanos, 9);
}

char* WriteTimestamp(char* out, Moment value) {
  const int64_t days = FloorDivide(value.seconds, kSecondsPerDay);
  out = WriteDate(out, days);
  *out++ = ' ';
  const int64_t second = value.seconds % kSecondsPerDay;
  return WriteTime(out, second < 0 ? second + kSecondsPerDay : second, value.nanos);
}

/// Renders with `write(out, value)`, which returns its end. It keeps at most 64 bytes, and may use
/// the padding of a `Buffer` past those.
template <typename Value, typename Write>
Column RenderEach(const Column& column, size_t usual_length, Write write) {
  // Room is made for several values at once, so that the loop can keep its state in registers.
  constexpr size_t kAtOnce = 32;
  const size_t rows = column.size;
  const size_t room = 64 * std::min(rows, kAtOnce);
  TextBuilder text(FieldType::Of(Kind::kString), rows, rows * usual_length + room);
  const auto* values = column.Values<Value>();
  const uint8_t* const nulls = column.nulls;
  for (size_t row = 0; row < rows;) {
    char* out = text.bytes().Room(room);
    for (const size_t end = std::min(rows, row + kAtOnce); row < end; ++row) {
      if (nulls == nullptr || nulls[row] == 0) out = write(out, values[row]);
      text.bytes().EndAt(out);
      text.EndRow();
    }
  }
  return text.Finish(column);
}

Column RenderBooleans(const Column& column) {
  Column text = Column::Repeated(FieldType::Of(Kind::kString), "falsetrue", 0);
  text.size = column.size;
  text.nulls = column.nulls;
  text.Share(column);
  auto* begins = text.Allocate<uint32_t>(column.size);
  auto* ends = text.Allocate<uint32_t>(column.size);
  for (size_t row = 0; row < column.size; ++row) {
    const uint32_t value = column.Values<uint8_t>()[row] & 1U;
    begins[row] = 5 * value;
    ends[row] = 5 + 4 * value;
  }
  text.begins = begins;
  text.ends = ends;
  return text;
}

Column RenderBinary(const Column& column) {
  TextBuilder text(FieldType::Of(Kind::kString), column.size, 0);
  for (size_t row = 0; row < column.size; ++row) {
    if (!column.IsNull(row)) {
      char* out = WriteLiteral(text.bytes().Room(2 + 2 * column.Length(row)), "\\x");
      text.bytes().EndAt(WriteHex(out, column.Text(row)));
    }
    text.EndRow();
  }
  return text.Finish(column);
}

}  // namespace

Column Render(const Column& column) {
  const FieldType string = FieldType::Of(Kind::kString);
  switch (column.type.kind) {
    case Kind::kNull:
      return Column::AllNull(string, column.size);
    case Kind::kBoolean:
      return RenderBooleans(column);
    case Kind::kInteger:
      return RenderEach<int64_t>(column, 10,
                                 [](char* out, int64_t value) { return WriteInteger(out, value); });
    case Kind::kFloat:
      return RenderEach<double>(
          column, 20, [single = column.type.bits == 32](char* out, double value) {
            return single ? WriteFloat(out, static_cast<float>(value)) : WriteFloat(out, value);
          });
    case Kind::kDecimal:
      return RenderEach<Int128>(column, column.type.precision + 2,
                                [scale = column.type.scale](char* out, Int128 value) {
                                  return WriteDecimal(out, value, scale);
                                });
    case Kind::kDate:
      return RenderEach<int32_t>(column, 10,
                                 [](char* out, int32_t days) { return WriteDate(out, days); });
    case Kind::kTime:
      return RenderEach<Moment>(column, 15, [](char* out, Moment value) {
        return WriteTime(out, value.seconds, value.nanos);
      });
    case Kind::kTimestamp:
      return RenderEach<Moment>(column, 26,
                                [](char* out, Moment value) { return WriteTimestamp(out, value); });
    case Kind::kInstant:
      return RenderEach<Moment>(column, 32, [](char* out, Moment value) {
        return WriteLiteral(WriteTimestamp(out, value), "+00:00");
      });
    case Kind::kBinary:
      return RenderBinary(column);
    default:
      return (column.type.IsNested() ? RenderJson(column) : column).As(string);
  }
}

Column RenderIso(const Column& column) {
  constexpr std::string_view kOffset = "+00:00";
  const bool is_instant = column.type.kind == Kind::kInstant;
  const Column text = Render(column);
  Findings none;
  return MapText(text, text.type, none, [&](size_t row, Buffer& out) {
    const size_t size = text.Length(row) - (is_instant ? kOffset.size() : 0);
    char* const start = out.Room(size + 1);
    CopyPadded(start, text.Text(row).data(), size);
    start[std::string_view("2000-01-01").size()] = 'T';
    start[size] = 'Z';
    out.EndAt(start + size + (is_instant ? 1 : 0));
    return nullptr;
  });
}

std::optional<std::string> RenderValue(const Column& column, size_t row) {
  if (column.type.kind == Kind::kNull || column.IsNull(row)) return std::nullopt;
  const std::array<uint32_t, 1> rows = {static_cast<uint32_t>(row)};
  return std::string(Render(column.Take(rows)).Text(0));
}

char* WriteUuid(char* out, const char* bytes) {
  for (const size_t group : {4, 2, 2, 2}) {
    out = WriteHex(out, {bytes, group});
    *out++ = '-';
    bytes += group;
  }
  return WriteHex(out, {bytes, 6});
}

void ReadUuid(std::string_view text, char* bytes) {
  for (size_t i = 0; i < kUuidLength; i += 2) {
    if (text[i] == '-') ++i;
    *bytes++ = static_cast<char>(HexValue(text[i]) * 16 + HexValue(text[i + 1]));
  }
}

}  // namespace wharf
