#include "types/mark.h"

#include <fmt/format.h>

#include "types/calendar.h"
#include "types/convert.h"
#include "types/number_text.h"
#include "types/render.h"

namespace wharf {
namespace {

constexpr Int128 kOne = kPowersOfTen[kMaxDecimalDigits];
constexpr Int128 kNanosecond = kOne / kNanosPerSecond;

constexpr Problem kTooLongToOrder{"has more than 38 digits before or after its point", ""};

Mark Negated(const Mark& mark) {
  return mark.fraction == 0 ? Mark{-mark.whole} : Mark{-mark.whole - 1, kOne - mark.fraction};
}

Mark OfDecimal(Int128 unscaled, int scale) {
  const auto size = static_cast<Int128>(Magnitude(unscaled));
  const Mark mark = {size / kPowersOfTen[scale],
                     size % kPowersOfTen[scale] * kPowersOfTen[kMaxDecimalDigits - scale]};
  return unscaled < 0 ? Negated(mark) : mark;
}

/// `text` is as a kBigDecimal column holds it.
const Problem* ReadBigDecimal(std::string_view text, Mark& mark) {
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  if (!IsDigit(text.front())) return &kNotFinite;
  const std::string_view whole = text.substr(0, text.find('.'));
  std::string_view fraction = text.substr(std::min(whole.size() + 1, text.size()));
  fraction = fraction.substr(0, fraction.find_last_not_of('0') + 1);
  if (std::max(whole.size(), fraction.size()) > kMaxDecimalDigits) return &kTooLongToOrder;
  for (const char digit : whole) mark.whole = mark.whole * 10 + (digit - '0');
  for (const char digit : fraction) mark.fraction = mark.fraction * 10 + (digit - '0');
  mark.fraction *= kPowersOfTen[kMaxDecimalDigits - fraction.size()];
  if (negative) mark = Negated(mark);
  return nullptr;
}

std::string NumberText(const Mark& mark) {
  if (mark.whole < 0) return "-" + NumberText(Negated(mark));
  if (mark.fraction == 0) return fmt::to_string(mark.whole);
  const std::string text = fmt::format("{}.{:038}", mark.whole, mark.fraction);
  return text.substr(0, text.find_last_not_of('0') + 1);
}

}  // namespace

std::optional<Axis> AxisOf(const FieldType& type) {
  if (type.IsNumber() && type.kind != Kind::kFloat) return Axis::kNumber;
  if (!type.IsDate()) return std::nullopt;
  return type.kind == Kind::kInstant ? Axis::kInstant : Axis::kLocalTime;
}

Mark Mark::At(Moment moment) { return {moment.seconds, moment.nanos * kNanosecond}; }

Moment Mark::AsMoment() const {
  return {static_cast<int64_t>(whole), static_cast<int32_t>(fraction / kNanosecond)};
}

Mark Mark::operator-(const Mark& distance) const {
  if (whole <= distance.whole - kOne) return {-kOne};
  const bool borrows = fraction < distance.fraction;
  return {whole - distance.whole - (borrows ? 1 : 0),
          fraction - distance.fraction + (borrows ? kOne : 0)};
}

std::vector<Mark> MarksOf(const Column& values, Findings& findings) {
  std::vector<Mark> marks(values.size);
  const auto fill = [&](auto mark_of) {
    for (size_t row = 0; row < marks.size(); ++row) {
      if (!values.IsNull(row)) marks[row] = mark_of(row);
    }
  };
  switch (values.type.kind) {
    case Kind::kInteger:
      fill([&](size_t row) { return Mark{values.Values<int64_t>()[row]}; });
      break;
    case Kind::kDecimal:
      fill([&](size_t row) { return OfDecimal(values.Values<Int128>()[row], values.type.scale); });
      break;
    case Kind::kBigDecimal:
      CheckEach(values, findings,
                [&](size_t row) { return ReadBigDecimal(values.Text(row), marks[row]); });
      break;
    case Kind::kDate:
      fill([&](size_t row) { return Mark::At({values.Values<int32_t>()[row] * kSecondsPerDay}); });
      break;
    default:
      fill([&](size_t row) { return Mark::At(values.Values<Moment>()[row]); });
  }
  return marks;
}

FieldType WidestType(Axis axis) {
  if (axis == Axis::kNumber) return FieldType::FreeDecimal();
  return FieldType::Clock(axis == Axis::kInstant ? Kind::kInstant : Kind::kTimestamp, 9);
}

Column ValueAt(const Mark& mark, Axis axis) {
  if (axis == Axis::kNumber) return Column::Repeated(WidestType(axis), NumberText(mark), 1);
  Column value(WidestType(axis), 1);
  *value.AllocateValues<Moment>() = mark.AsMoment();
  return value;
}

std::string MarkText(const Mark& mark, Axis axis) {
  return RenderValue(ValueAt(mark, axis), 0).value_or("");
}

std::optional<Mark> ParseMark(std::string_view text, Axis axis) {
  Findings findings;
  const Column value = Convert(Column::Repeated(FieldType::Of(Kind::kString), text, 1),
                               WidestType(axis), {}, findings);
  const Mark mark = MarksOf(value, findings).front();
  return value.IsNull(0) || !findings.invalid.empty() ? std::nullopt : std::optional(mark);
}

}  // namespace wharf
