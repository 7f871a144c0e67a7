// A numeric is four 16-bit fields (the count of digits, the power of the first, the sign and the
// scale) and then its digits, in base 10,000.

#include "connectors/postgres/numeric.h"

#include <algorithm>
#include <array>

#include "connectors/postgres/big_endian.h"
#include "types/digits.h"
#include "types/kernel.h"
#include "types/render.h"

namespace wharf::postgres {
namespace {

constexpr uint16_t kNegative = 0x4000;
constexpr uint16_t kNan = 0xC000;
constexpr uint16_t kInfinity = 0xD000;
constexpr uint16_t kNegativeInfinity = 0xF000;

char* PutHeader(char* out, int64_t digits, int64_t weight, uint16_t sign, size_t scale) {
  out = PutBigEndian(out, static_cast<uint16_t>(digits));
  out = PutBigEndian(out, static_cast<uint16_t>(weight));
  out = PutBigEndian(out, sign);
  return PutBigEndian(out, static_cast<uint16_t>(scale));
}

/// The server strips zeros from both ends of the digits.
void AppendFromText(std::string_view text, Buffer& out) {
  char* at = out.Room(16 + text.size());
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  if (text == "NaN" || text == "Infinity") {
    out.EndAt(PutHeader(at, 0, 0,
                        text == "NaN" ? kNan
                        : negative    ? kNegativeInfinity
                                      : kInfinity,
                        0));
    return;
  }
  const std::string_view whole = text.substr(0, text.find('.'));
  const std::string_view fraction = text.substr(std::min(whole.size() + 1, text.size()));
  const int64_t whole_groups = (std::ssize(whole) + 3) / 4;
  const int64_t fraction_groups = (std::ssize(fraction) + 3) / 4;
  at = PutHeader(at, whole_groups + fraction_groups, whole_groups - 1, negative ? kNegative : 0,
                 fraction.size());
  const auto put_groups = [&](std::string_view digits, int64_t first) {
    for (; first < std::ssize(digits); first += 4) {
      int group = 0;
      for (int64_t i = first; i < first + 4; ++i)
        group = group * 10 + (i >= 0 && i < std::ssize(digits) ? digits[i] - '0' : 0);
      at = PutBigEndian(at, static_cast<uint16_t>(group));
    }
  };
  put_groups(whole, std::ssize(whole) - 4 * whole_groups);
  put_groups(fraction, 0);
  out.EndAt(at);
}

/// `magnitude` has its point after a whole number of `fraction_groups`.
void AppendSmall(uint64_t magnitude, bool negative, int fraction_groups, int scale, Buffer& out) {
  std::array<uint16_t, 5> groups{};
  int count = 0;
  for (; magnitude != 0; magnitude /= 10'000) groups[count++] = magnitude % 10'000;
  char* at =
      PutHeader(out.Room(32), count, count - fraction_groups - 1, negative ? kNegative : 0, scale);
  while (count > 0) at = PutBigEndian(at, groups[--count]);
  out.EndAt(at);
}

/// A numeric as the server sent it.
struct Sent {
  const char* bytes;

  int Field(ptrdiff_t index) const { return GetBigEndian<uint16_t>(bytes + 2 * index); }
  int count() const { return Field(0); }
  int weight() const { return static_cast<int16_t>(Field(1)); }
  int sign() const { return Field(2); }
  int scale() const { return Field(3); }
  bool IsFinite() const { return sign() < kNan; }
  int Group(int index) const { return index >= 0 && index < count() ? Field(4 + index) : 0; }

  /// Requires that a decimal of that scale holds it.
  Int128 Unscaled(int scale) const {
    Int128 value = 0;
    // The digits that are still to come, down to the last place.
    int places = 4 * (weight() + 1) + scale;
    int index = 0;
    for (; places >= 4 && index < count(); places -= 4) value = value * 10'000 + Group(index++);
    if (places > 0) value *= kPowersOfTen[std::min(places, kMaxDecimalDigits)];
    if (places > 0 && places < 4) value += Group(index) / PowerOfTen(4 - places);
    return sign() == kNegative ? -value : value;
  }

  void AppendText(Buffer& out) const {
    if (!IsFinite())
      return out.Append(sign() == kNan ? "NaN" : sign() == kInfinity ? "Infinity" : "-Infinity");
    char* at = out.Room(4 * static_cast<size_t>(std::max(weight(), 0)) + scale() + 24);
    if (sign() == kNegative) *at++ = '-';
    at = WriteUnsigned(at, weight() < 0 ? 0 : Group(0));
    for (int index = 1; index <= weight(); ++index) at = WriteDigits<uint32_t>(at, Group(index), 4);
    if (scale() > 0) *at++ = '.';
    for (int place = 0; place < scale(); place += 4)
      WriteDigits<uint32_t>(at + place, Group(weight() + 1 + place / 4), 4);
    out.EndAt(at + scale());
  }
};

}  // namespace

Column EncodeNumerics(const Column& decimals) {
  const FieldType bytes = FieldType::Of(Kind::kBinary);
  Findings none;
  const auto is_small = [&] {
    const auto* values = decimals.Values<Int128>();
    bool small = true;
    for (size_t row = 0; row < decimals.size; ++row)
      small &=
          decimals.IsNull(row) || Magnitude(values[row]) < static_cast<UInt128>(kPowersOfTen[16]);
    return small;
  };
  if (decimals.type.kind == Kind::kDecimal && is_small()) {
    const int scale = decimals.type.scale;
    const int fraction_groups = (scale + 3) / 4;
    const uint64_t padding = PowerOfTen(4 * fraction_groups - scale);
    return MapText(decimals, bytes, none,
                   [&, values = decimals.Values<Int128>()](size_t row, Buffer& out) {
                     AppendSmall(static_cast<uint64_t>(Magnitude(values[row])) * padding,
                                 values[row] < 0, fraction_groups, scale, out);
                     return nullptr;
                   });
  }
  const Column text = Render(decimals);
  return MapText(text, bytes, none, [&](size_t row, Buffer& out) {
    AppendFromText(text.Text(row), out);
    return nullptr;
  });
}

Column DecodeNumerics(const Column& bytes, const FieldType& type) {
  Findings not_finite;
  if (type.kind == Kind::kDecimal) {
    Column decimals = MapValues<Int128>(bytes, type, not_finite, [&](size_t row, Int128& out) {
      const Sent sent = {bytes.Text(row).data()};
      out = sent.Unscaled(type.scale);
      return sent.IsFinite() ? nullptr : &kNotFinite;
    });
    if (not_finite.invalid.empty()) return decimals;
  }
  FieldType text = type.kind == Kind::kDecimal ? FieldType::FreeDecimal() : type;
  text.holds_nan = true;
  return MapText(bytes, text, not_finite, [&](size_t row, Buffer& out) {
    Sent{bytes.Text(row).data()}.AppendText(out);
    return nullptr;
  });
}

}  // namespace wharf::postgres
