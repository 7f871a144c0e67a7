#include "formats/extremes.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <tuple>

#include "formats/varint.h"

namespace wharf {
namespace {

constexpr size_t kLongestBound = 1024;

template <typename T>
std::pair<T, T> Bounds(const Column& column) {
  const T* values = column.Values<T>();
  T least = values[0];
  T greatest = values[0];
  for (size_t row = 0, rows = column.size; row < rows; ++row) {
    least = values[row] < least ? values[row] : least;
    greatest = values[row] > greatest ? values[row] : greatest;
  }
  return {least, greatest};
}

/// The first eight bytes, as a number that sorts as they do.
uint64_t Prefix(std::string_view text) {
  if (text.empty()) return 0;
  const size_t spare_bits = 64 - 8 * std::min<size_t>(text.size(), 8);
  return std::byteswap(ReadRaw<uint64_t>(text.data())) >> spare_bits << spare_bits;
}

std::pair<std::string_view, std::string_view> TextBounds(const Column& column) {
  std::string_view least = column.Text(0);
  std::string_view greatest = least;
  uint64_t low = Prefix(least);
  uint64_t high = low;
  for (size_t row = 1, rows = column.size; row < rows; ++row) {
    const std::string_view text = column.Text(row);
    const uint64_t prefix = Prefix(text);
    // A column of a few short words meets its bounds all the time, which no branch could predict.
    const auto may_differ = [&](uint64_t bound, std::string_view whole) {
      return static_cast<int>(prefix == bound) &
             static_cast<int>(text.size() > 8 || text.size() != whole.size());
    };
    if ((static_cast<int>(prefix < low) | static_cast<int>(prefix > high) | may_differ(low, least) |
         may_differ(high, greatest)) == 0) {
      continue;
    }
    if (prefix <= low && text < least) std::tie(least, low) = std::pair(text, prefix);
    if (prefix >= high && text > greatest) std::tie(greatest, high) = std::pair(text, prefix);
  }
  return {least, greatest};
}

}  // namespace

Extremes::Extremes(const Column& values) {
  using Integers = std::pair<Int128, Int128>;
  if (values.size == 0) return;
  range_ = Unknown();
  switch (values.type.kind) {
    case Kind::kBoolean:
      range_ = Integers(Bounds<uint8_t>(values));
      break;
    case Kind::kDate:
      range_ = Integers(Bounds<int32_t>(values));
      break;
    case Kind::kInteger:
      range_ = Integers(Bounds<int64_t>(values));
      break;
    case Kind::kDecimal:
      range_ = Bounds<Int128>(values);
      break;
    case Kind::kFloat: {
      const std::span floats(values.Values<double>(), values.size);
      if (std::ranges::count_if(floats, [](double value) { return std::isnan(value); }) > 0) break;
      // The two zeros compare as equal, but some readers order them.
      const auto [least, greatest] = Bounds<double>(values);
      range_ = std::pair(least == 0 ? -0.0 : least, greatest == 0 ? 0.0 : greatest);
      break;
    }
    case Kind::kString:
    case Kind::kUntyped:
    case Kind::kBinary:
      if (const auto [least, greatest] = TextBounds(values);
          std::max(least.size(), greatest.size()) <= kLongestBound) {
        range_ = std::pair(std::string(least), std::string(greatest));
      }
      break;
    default:
      break;
  }
}

void Extremes::Add(const Extremes& other) {
  if (std::holds_alternative<std::monostate>(range_) ||
      std::holds_alternative<Unknown>(other.range_)) {
    range_ = other.range_;
  }
  std::visit(
      [&]<typename Range>(Range& range) {
        if constexpr (requires { range.first; }) {
          if (const auto* more = std::get_if<Range>(&other.range_)) {
            if (more->first < range.first) range.first = more->first;
            if (more->second > range.second) range.second = more->second;
          }
        }
      },
      range_);
}

}  // namespace wharf
