#include "types/number_text.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "base/strings.h"

namespace wharf {
namespace {

bool Skip(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string_view TakeDigits(std::string_view& text) {
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, IsDigit));
  text.remove_prefix(digits.size());
  return digits;
}

bool SkipThousands(std::string_view& text, char thousands) {
  if (text.empty()) return false;
  if (thousands != 0 && Skip(text, {&thousands, 1})) return true;
  return Skip(text, "'") || Skip(text, "\u00A0") || Skip(text, "\u202F") || Skip(text, "\u2019");
}

std::string_view WithoutTrailingZeros(std::string_view digits) {
  return digits.substr(0, digits.find_last_not_of('0') + 1);
}

}  // namespace

bool Number::Parse(std::string_view text, NumberStyle style) {
  digits_.clear();
  exponent_ = 0;
  special_ = Special::kNone;
  form_ = {};
  text = Trim(text);
  negative_ = Skip(text, "-") || Skip(text, "\u2212");
  form_.plus_sign = !negative_ && Skip(text, "+");
  if (!text.empty() && IsLetter(text.front())) {
    if (EqualsIgnoringAsciiCase(text, "nan")) special_ = Special::kNan;
    if (EqualsIgnoringAsciiCase(text, "inf") || EqualsIgnoringAsciiCase(text, "infinity")) {
      special_ = Special::kInfinity;
    }
    return !IsFinite();
  }

  if (!ParseInteger(text, style)) return false;
  if (Skip(text, {&style.decimal_mark, 1})) {
    const std::string_view fraction = TakeDigits(text);
    digits_ += fraction;
    exponent_ = -static_cast<int64_t>(fraction.size());
    form_.has_mark = true;
    form_.dangling_mark = fraction.empty();
  }
  if (digits_.empty()) return false;
  digits_.erase(0, digits_.find_first_not_of('0'));
  return text.empty() || ParseExponent(text);
}

bool Number::ParseInteger(std::string_view& text, NumberStyle style) {
  digits_ = TakeDigits(text);
  form_.leading_zero = digits_.size() > 1 && digits_.front() == '0';
  const bool may_group = !digits_.empty() && digits_.size() <= 3 && digits_.front() != '0';
  while (may_group && SkipThousands(text, style.thousands)) {
    const std::string_view group = TakeDigits(text);
    if (group.size() != 3) return false;
    digits_ += group;
    form_.grouped = true;
  }
  return true;
}

bool Number::ParseExponent(std::string_view text) {
  if (!Skip(text, "e") && !Skip(text, "E")) return false;
  const bool negative = Skip(text, "-");
  form_.has_exponent = true;
  form_.signed_exponent = negative || Skip(text, "+");
  // The cap keeps a few bytes of input from growing into pages of zeros.
  constexpr int kLargest = 1000;
  const std::string_view digits = TakeDigits(text);
  int exponent = 0;
  if (!text.empty() || std::from_chars(digits.begin(), digits.end(), exponent).ec != std::errc() ||
      exponent > kLargest) {
    return false;
  }
  exponent_ += negative ? -exponent : exponent;
  if (IsZero()) exponent_ = std::min<int64_t>(exponent_, 0);
  return true;
}

bool Number::LimitScale(int scale, bool round) {
  const int64_t excess = -exponent_ - scale;
  if (excess <= 0) return true;
  const int64_t kept = static_cast<int64_t>(digits_.size()) - excess;
  const size_t cut = std::max<int64_t>(kept, 0);
  if (!round && digits_.find_first_not_of('0', cut) != std::string::npos) return false;
  const bool up = kept >= 0 && digits_[cut] >= '5';
  digits_.resize(cut);
  exponent_ = -scale;
  if (up) {
    auto digit = digits_.rbegin();
    for (; digit != digits_.rend() && *digit == '9'; ++digit) *digit = '0';
    if (digit == digits_.rend()) {
      digits_.insert(0, 1, '1');
    } else {
      ++*digit;
    }
  }
  return true;
}

Int128 Number::Unscaled(int scale) const {
  if (IsZero()) return 0;
  // In runs, since 128 bits are slow to multiply.
  constexpr size_t kRun = 18;
  Int128 value = 0;
  for (size_t at = 0; at < digits_.size(); at += kRun) {
    const std::string_view run = std::string_view(digits_).substr(at, kRun);
    int64_t part = 0;
    for (const char digit : run) part = part * 10 + (digit - '0');
    value = value * kPowersOfTen[run.size()] + part;
  }
  value *= kPowersOfTen[exponent_ + scale];
  return negative_ ? -value : value;
}

void Number::AppendPlain(int64_t scale, Buffer& out) const {
  if (!IsFinite()) {
    out.Append(IsNan() ? "NaN" : negative_ ? "-Infinity" : "Infinity");
    return;
  }
  const int64_t whole = IsZero() ? 0 : IntegerDigits();
  scale = std::max(scale, Scale());
  const auto digit = [&](int64_t index) {
    return index >= 0 && index < std::ssize(digits_) ? digits_[index] : '0';
  };
  char* at = out.Room(std::max<int64_t>(whole, 1) + scale + 2);
  if (negative_ && !IsZero()) *at++ = '-';
  if (whole <= 0) *at++ = '0';
  for (int64_t i = 0; i < whole; ++i) *at++ = digit(i);
  if (scale > 0) *at++ = '.';
  for (int64_t i = 0; i < scale; ++i) *at++ = digit(whole + i);
  out.EndAt(at);
}

template <typename Float>
const Problem* Number::ToFloat(Float& value) const {
  using Limits = std::numeric_limits<Float>;
  value = IsNan() ? Limits::quiet_NaN() : IsFinite() ? 0 : Limits::infinity();
  if (IsFinite() && !IsZero()) {
    const std::string text = digits_ + 'e' + std::to_string(exponent_);
    if (fast_float::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc()) {
      return &kOutOfRange;
    }
    if (!form_.has_mark && !form_.has_exponent && digits_.size() > Limits::digits10) {
      std::array<char, Limits::max_exponent10 + 2> exact{};
      char* end = std::to_chars(exact.begin(), exact.end(), value, std::chars_format::fixed, 0).ptr;
      if (std::string_view(exact.begin(), end) != digits_) return &kInexactAsFloat;
    }
  }
  if (negative_ && !IsNan()) value = -value;
  return nullptr;
}

template const Problem* Number::ToFloat(float&) const;
template const Problem* Number::ToFloat(double&) const;

bool Number::SurvivesAsDouble() const {
  if (!IsFinite() || IsZero()) return true;
  const std::string_view significant = WithoutTrailingZeros(digits_);
  if (significant.size() > 17) return false;
  if (significant.size() <= 15 && IntegerDigits() <= 15 && IntegerDigits() > -300) return true;
  double value = 0;
  if (ToFloat(value) != nullptr) return false;
  std::array<char, 32> text{};
  char* end =
      std::to_chars(text.begin(), text.end(), std::abs(value), std::chars_format::scientific).ptr;
  end = std::remove(text.begin(), std::find(text.begin(), end, 'e'), '.');
  return std::string_view(text.begin(), end) == significant;
}

}  // namespace wharf
