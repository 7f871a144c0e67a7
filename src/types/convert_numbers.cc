#include <fast_float/fast_float.h>

#include <cmath>
#include <limits>

#include "base/strings.h"
#include "types/convert_kernels.h"
#include "types/kernel.h"
#include "types/render.h"
#include "types/word.h"

namespace wharf {
namespace {

/// The values of an integer or kDecimal type, unscaled.
class Range {
 public:
  explicit Range(const FieldType& type) {
    if (type.bits == 0) {
      highest_ = kPowersOfTen[type.precision] - 1;
      lowest_ = -highest_;
    } else {
      highest_ = (Int128{1} << (type.is_unsigned ? type.bits : type.bits - 1)) - 1;
      lowest_ = type.is_unsigned ? 0 : -highest_ - 1;
    }
  }

  template <typename Value>
  const Problem* Store(Int128 value, Value& out) const {
    out = static_cast<Value>(value);
    return value >= lowest_ && value <= highest_ ? nullptr : &kOutOfRange;
  }

  /// The same in 64 bits, which the range of an integer type needs no more than.
  const Problem* StoreInteger(int64_t value, int64_t& out) const {
    out = value;
    return value >= static_cast<int64_t>(lowest_) && value <= static_cast<int64_t>(highest_)
               ? nullptr
               : &kOutOfRange;
  }

 private:
  Int128 lowest_;
  Int128 highest_;
};

/// Into integers (int64_t) or decimals (Int128).
template <typename Value>
Column ParseFixedPoint(const Column& text, const FieldType& to, const ConvertOptions& options,
                       Findings& findings) {
  const NumberStyle style = options.spelling.numbers;
  const Range range(to);
  const int scale = to.scale;
  Number number;
  const auto parse_any = [&] [[gnu::noinline]] (size_t row, Value& out) -> const Problem* {
    if (!number.Parse(text.Text(row), style)) return Unparsed(text, row, kNotANumber);
    if (!number.IsFinite()) return &kNotFinite;
    if (!number.LimitScale(scale, options.round)) return &kNeedsRounding;
    if (!number.IsZero() && number.IntegerDigits() + scale > kMaxDecimalDigits) return &kOutOfRange;
    return range.Store(number.Unscaled(scale), out);
  };
  return MapValues<Value>(
      text, to, findings,
      [&parse_any, range, scale, mark = style.decimal_mark, bytes = text.Values<char>(),
       begins = text.begins, ends = text.ends](size_t row, Value& out) {
        PlainNumber plain;
        if (plain.Parse({bytes + begins[row], bytes + ends[row]}, mark) && plain.scale <= scale &&
            scale <= 18) [[likely]] {
          if constexpr (std::is_same_v<Value, int64_t>)
            return range.StoreInteger(plain.Signed(), out);
          else
            return range.Store(Int128{plain.Signed()} * PowerOfTen(scale - plain.scale), out);
        }
        return parse_any(row, out);
      });
}

template <typename Float>
Column ParseFloats(const Column& text, const FieldType& to, const ConvertOptions& options,
                   Findings& findings) {
  const NumberStyle style = options.spelling.numbers;
  const fast_float::parse_options format(fast_float::chars_format::general, style.decimal_mark);
  // From here on, a written integer may differ from its nearest float.
  constexpr auto kExactBelow = static_cast<Float>(int64_t{1} << std::numeric_limits<Float>::digits);
  Number number;
  return MapValues<double>(text, to, findings, [&](size_t row, double& out) -> const Problem* {
    const std::string_view value = text.Text(row);
    // Both are exact as doubles, so their quotient is the nearest double to the number.
    if (PlainNumber plain; std::is_same_v<Float, double> && value.size() <= 15 &&
                           plain.Parse(value, style.decimal_mark)) {
      const double magnitude = static_cast<double>(static_cast<int64_t>(plain.digits)) /
                               static_cast<double>(PowerOfTen(plain.scale));
      out = std::bit_cast<double>(std::bit_cast<uint64_t>(magnitude) | uint64_t{plain.negative}
                                                                           << 63);
      return nullptr;
    }
    Float parsed = 0;
    const auto [end, error] =
        fast_float::from_chars_advanced(value.begin(), value.end(), parsed, format);
    if (error != std::errc() || end != value.end() || !(std::abs(parsed) < kExactBelow))
        [[unlikely]] {
      if (!number.Parse(value, style)) return Unparsed(text, row, kNotANumber);
      if (const Problem* problem = number.ToFloat(parsed)) return problem;
    }
    out = parsed;
    return nullptr;
  });
}

Column ParseBigDecimals(const Column& text, const FieldType& to, const ConvertOptions& options,
                        Findings& findings) {
  const bool any_scale = to.free_scale && to.precision == 0;
  const int64_t whole_digits = to.precision == 0 ? INT64_MAX : to.precision - to.scale;
  Number number;
  return MapText(text, to, findings, [&](size_t row, Buffer& out) -> const Problem* {
    if (!number.Parse(text.Text(row), options.spelling.numbers)) {
      return Unparsed(text, row, kNotANumber);
    }
    if (!number.IsFinite()) {
      if (!to.holds_nan || !(number.IsNan() || to.free_scale)) return &kNotFinite;
    } else if (!any_scale && !number.LimitScale(to.scale, options.round)) {
      return &kNeedsRounding;
    } else if (!number.IsZero() && number.IntegerDigits() > whole_digits) {
      return &kOutOfRange;
    }
    // These may be the digits of a float, whose zero has a sign.
    if (any_scale && number.IsFinite() && number.IsZero() && number.negative()) out.Append('-');
    number.AppendPlain(to.free_scale ? 0 : to.scale, out);
    return nullptr;
  });
}

/// Between integers and decimals, in any direction.
template <typename From, typename To>
Column Rescale(const Column& column, const FieldType& to, bool round, Findings& findings) {
  const auto* values = column.Values<From>();
  const Range range(to);
  const int shift = to.scale - column.type.scale;
  if constexpr (std::is_same_v<From, To>) {
    if (shift == 0) {
      return KeepValid(column, to, findings, [&](size_t row) {
        To unused{};
        return range.Store(values[row], unused);
      });
    }
  }
  const Int128 factor = kPowersOfTen[std::abs(shift)];
  return MapValues<To>(column, to, findings, [&](size_t row, To& out) -> const Problem* {
    Int128 value = values[row];
    if (shift >= 0) {
      return __builtin_mul_overflow(value, factor, &value) ? &kOutOfRange : range.Store(value, out);
    }
    const UInt128 rest = Magnitude(value % factor);
    if (rest != 0 && !round) return &kNeedsRounding;
    const int away = 2 * rest < static_cast<UInt128>(factor) ? 0 : value < 0 ? -1 : 1;
    return range.Store(value / factor + away, out);
  });
}

template <typename From>
Column FromFixedPoint(const Column& column, const FieldType& to, bool round, Findings& findings) {
  return to.kind == Kind::kInteger ? Rescale<From, int64_t>(column, to, round, findings)
                                   : Rescale<From, Int128>(column, to, round, findings);
}

Column FromFloats(const Column& column, const FieldType& to, bool round, Findings& findings) {
  const auto* values = column.Values<double>();
  if (to.kind == Kind::kFloat) {
    if (to.bits >= column.type.bits) return column.As(to);
    return MapValues<double>(column, to, findings, [&](size_t row, double& out) {
      out = static_cast<float>(values[row]);
      const bool lost =
          std::isinf(out) != std::isinf(values[row]) || (out == 0 && values[row] != 0);
      return lost ? &kOutOfRange : nullptr;
    });
  }
  const Range range(to);
  return MapValues<int64_t>(column, to, findings, [&](size_t row, int64_t& out) -> const Problem* {
    if (!std::isfinite(values[row])) return &kNotFinite;
    const double whole = std::round(values[row]);
    if (whole != values[row] && !round) return &kNeedsRounding;
    return std::abs(whole) > 0x1p64 ? &kOutOfRange : range.Store(static_cast<Int128>(whole), out);
  });
}

Column IntegersToFloats(const Column& column, const FieldType& to, Findings& findings) {
  const auto* values = column.Values<int64_t>();
  return MapValues<double>(column, to, findings, [&](size_t row, double& out) {
    out = to.bits == 32 ? static_cast<float>(values[row]) : static_cast<double>(values[row]);
    return out < 0x1p63 && static_cast<int64_t>(out) == values[row] ? nullptr : &kInexactAsFloat;
  });
}

}  // namespace

Column ParseNumbers(const Column& text, const FieldType& to, const ConvertOptions& options,
                    Findings& findings) {
  switch (to.kind) {
    case Kind::kInteger:
      return ParseFixedPoint<int64_t>(text, to, options, findings);
    case Kind::kDecimal:
      return ParseFixedPoint<Int128>(text, to, options, findings);
    case Kind::kBigDecimal:
      return ParseBigDecimals(text, to, options, findings);
    default:
      return to.bits == 32 ? ParseFloats<float>(text, to, options, findings)
                           : ParseFloats<double>(text, to, options, findings);
  }
}

Column ParseBooleans(const Column& text, Findings& findings) {
  const FieldType to = FieldType::Of(Kind::kBoolean);
  return MapValues<uint8_t>(text, to, findings, [&](size_t row, uint8_t& out) -> const Problem* {
    const Word word(text.Text(row));
    const int yes = static_cast<int>(word.IsOneOf("true", "t", "1", "yes", "on"));
    const int no = static_cast<int>(word.IsOneOf("false", "f", "0", "no", "off"));
    out = yes;
    if (yes != no) [[likely]]
      return nullptr;
    return Unparsed(text, row, kNotABoolean);
  });
}

Column ConvertNumbers(const Column& column, const FieldType& to, const ConvertOptions& options,
                      Findings& findings) {
  const bool to_fixed_point = to.kind == Kind::kInteger || to.kind == Kind::kDecimal;
  switch (column.type.kind) {
    case Kind::kBoolean: {
      const Column integers =
          MapValues<int64_t>(column, FieldType::Integer(), findings, [&](size_t row, int64_t& out) {
            out = column.Values<uint8_t>()[row];
            return nullptr;
          });
      return ConvertNumbers(integers, to, options, findings);
    }
    case Kind::kInteger:
      if (column.type == to && to.bits >= 32) return column;
      if (to_fixed_point) return FromFixedPoint<int64_t>(column, to, options.round, findings);
      if (to.kind == Kind::kFloat) return IntegersToFloats(column, to, findings);
      break;
    case Kind::kDecimal:
      if (to_fixed_point) return FromFixedPoint<Int128>(column, to, options.round, findings);
      break;
    case Kind::kFloat:
      if (to.kind == Kind::kFloat || to.kind == Kind::kInteger) {
        return FromFloats(column, to, options.round, findings);
      }
      break;
    default:
      break;
  }
  // The other pairs go by way of their digits, which is exact by construction.
  return ParseNumbers(Render(column), to, {.round = options.round}, findings);
}

}  // namespace wharf
