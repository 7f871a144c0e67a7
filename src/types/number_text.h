#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/buffer.h"
#include "types/column.h"
#include "types/digits.h"
#include "types/findings.h"

namespace wharf {

/// How a column writes its numbers.
struct NumberStyle {
  char decimal_mark = '.';
  /// What may stand between groups of three digits; 0 for nothing. No-break spaces and
  /// apostrophes, which cannot be taken for a decimal mark, always may.
  char thousands = 0;

  bool operator==(const NumberStyle&) const = default;
};

/// A number of at most 18 digits with nothing but a minus and a decimal mark: most numbers.
struct PlainNumber {
  uint64_t digits = 0;
  int integer_digits = 0;
  int scale = 0;
  bool negative = false;

  /// `text` must be followed by padding, as the text of a column is.
  [[gnu::always_inline]] bool Parse(std::string_view text, char decimal_mark) {
    if (text.empty()) return false;
    negative = text.front() == '-';
    text.remove_prefix(static_cast<size_t>(negative));
    DigitRun run;
    if (!ReadDigits(text, decimal_mark, run)) return false;
    digits = run.value;
    integer_digits = run.before_mark;
    scale = run.count - run.before_mark;
    return integer_digits > 0 && run.count <= 18 && text.back() != decimal_mark;
  }

  int64_t Signed() const {
    return negative ? -static_cast<int64_t>(digits) : static_cast<int64_t>(digits);
  }
};

/// Any number, held exactly as its digits times a power of ten. Reusing one saves allocations.
class Number {
 public:
  /// What its text showed beyond the value.
  struct Form {
    bool plus_sign = false;
    bool leading_zero = false;
    bool grouped = false;
    bool has_mark = false;
    bool dangling_mark = false;  ///< "5."
    bool has_exponent = false;
    bool signed_exponent = false;
  };

  /// Takes a sign, grouped digits, a fraction and an exponent, or NaN or an infinity.
  bool Parse(std::string_view text, NumberStyle style);

  const Form& form() const { return form_; }
  bool IsFinite() const { return special_ == Special::kNone; }
  bool IsNan() const { return special_ == Special::kNan; }
  bool IsZero() const { return digits_.empty(); }
  bool negative() const { return negative_; }
  /// The digits before the point; not positive for a value below 1.
  int64_t IntegerDigits() const { return static_cast<int64_t>(digits_.size()) + exponent_; }
  /// The digits after the point as written, trailing zeros included.
  int64_t Scale() const { return exponent_ < 0 ? -exponent_ : 0; }

  /// Drops the digits past `scale` places, half away from zero if `round`. Without `round`, returns
  /// false if one of them is not zero.
  bool LimitScale(int scale, bool round);

  /// The value times ten to the `scale`. Requires that to be whole, and of at most 38 digits.
  Int128 Unscaled(int scale) const;

  /// Appends it without an exponent, with at least `scale` digits after the point.
  void AppendPlain(int64_t scale, Buffer& out) const;

  /// The nearest float. A problem if that is out of range, or differs from a written integer.
  template <typename Float>
  const Problem* ToFloat(Float& value) const;

  /// Whether the nearest double prints as this very number.
  bool SurvivesAsDouble() const;

 private:
  enum class Special : uint8_t { kNone, kNan, kInfinity };

  bool ParseInteger(std::string_view& text, NumberStyle style);
  bool ParseExponent(std::string_view text);

  std::string digits_;  ///< Without leading zeros.
  int64_t exponent_ = 0;
  bool negative_ = false;
  Special special_ = Special::kNone;
  Form form_;
};

}  // namespace wharf
