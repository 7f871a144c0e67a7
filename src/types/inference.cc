#include "types/inference.h"

#include <algorithm>

namespace wharf {
namespace {

using Goal = TextColumnRules::Goal;
using P = TextProfile;

constexpr uint32_t kAnyDate = P::kDay | P::kLocalTime | P::kInstant;

bool HoldsNumbers(const TextProfile& profile, const TextColumnRules& rules) {
  if (rules.goal != Goal::kType) return rules.goal == Goal::kNumbers;
  const bool both_marks =
      profile.Saw(P::kOnlyPoint) && profile.Saw(P::kOnlyComma | P::kPointGroups);
  return profile.Saw(P::kNumber) && !profile.Saw(P::kText | P::kBoolean | kAnyDate) && !both_marks;
}

bool HoldsDates(const TextProfile& profile, const TextColumnRules& rules) {
  if (rules.goal != Goal::kType) return rules.goal == Goal::kDates;
  const bool both_orders = profile.only_day_first > 0 && profile.only_month_first > 0;
  const bool both_clocks = profile.Saw(P::kInstant) && profile.Saw(P::kDay | P::kLocalTime);
  return profile.Saw(kAnyDate) && !both_orders && !both_clocks &&
         !profile.Saw(P::kText | P::kBoolean | P::kNumber | P::kNonFinite);
}

/// What the columns of numbers and dates say about the file, where they agree.
struct FileHabits {
  char decimal_mark = 0;
  DateOrder date_order = DateOrder::kUnknown;

  FileHabits(std::span<const TextProfile> profiles, std::span<const TextColumnRules> rules) {
    TextProfile numbers;
    TextProfile dates;
    for (size_t i = 0; i < profiles.size(); ++i) {
      if (HoldsNumbers(profiles[i], rules[i])) numbers.Merge(profiles[i]);
      if (HoldsDates(profiles[i], rules[i])) dates.Merge(profiles[i]);
    }
    if (numbers.Saw(P::kOnlyPoint) != numbers.Saw(P::kOnlyComma)) {
      decimal_mark = numbers.Saw(P::kOnlyPoint) ? '.' : ',';
    }
    if ((dates.only_day_first > 0) != (dates.only_month_first > 0)) {
      date_order = dates.only_day_first > 0 ? DateOrder::kDayFirst : DateOrder::kMonthFirst;
    }
  }
};

/// Grouping is allowed only where a value has shown it. Any other grouped value then fails to
/// parse, which sends it here to be weighed.
void SettleNumbers(const TextProfile& profile, const TextColumnRules& rules, const FileHabits& file,
                   Inferred& out) {
  char mark = '.';
  if (rules.decimal_mark != 0) {
    out.spelling.numbers = rules.StyleWith(rules.decimal_mark);
    return;
  }
  if (profile.Saw(P::kOnlyPoint)) {
    out.ambiguous_numbers = profile.Saw(P::kOnlyComma) && profile.Saw(P::kEitherComma);
  } else if (profile.Saw(P::kOnlyComma)) {
    mark = ',';
    // Beside 12,75 alone, 1.234 is as likely a slip of the hand as a thousand.
    out.ambiguous_numbers =
        profile.Saw(P::kEitherPoint) && !profile.Saw(P::kPointGroups | P::kGroupedComma);
  } else {
    // Plain integers take the file's mark too, or a later 1.234 would be read against it unnoticed.
    const bool shown_by_groups = profile.Saw(P::kPointGroups) &&
                                 (rules.goal == Goal::kNumbers || profile.Saw(P::kEitherComma));
    if (file.decimal_mark == ',' || shown_by_groups) mark = ',';
    out.ambiguous_numbers =
        profile.Saw(P::kEitherComma) && file.decimal_mark == 0 && !shown_by_groups;
  }
  const bool grouped = (mark == '.' ? profile.with_point : profile.with_comma).grouped;
  out.spelling.numbers = grouped ? rules.StyleWith(mark) : NumberStyle{mark, rules.thousands};
}

FieldType DecimalType(const TextProfile::Numbers& numbers) {
  const int64_t digits = numbers.integer_digits + numbers.scale;
  const int64_t precision = digits <= 38 ? 38 : std::max<int64_t>(digits, 1000);
  return FieldType::FreeDecimal(static_cast<int>(precision), static_cast<int>(numbers.scale));
}

const TextProfile::Numbers& NumbersAsSpelled(const TextProfile& profile, const Inferred& column) {
  return column.spelling.numbers.decimal_mark == '.' ? profile.with_point : profile.with_comma;
}

void InferNumberType(const TextProfile& profile, Inferred& out) {
  const bool point = out.spelling.numbers.decimal_mark == '.';
  const TextProfile::Numbers& numbers = NumbersAsSpelled(profile, out);
  if ((point && profile.Saw(P::kPointGroups)) || (numbers.bare_exponent && !numbers.fraction)) {
    out = {};
    return;
  }
  const bool non_finite = profile.Saw(P::kNonFinite);
  if (!numbers.fraction && !non_finite && !numbers.beyond_integer) {
    out.type = FieldType::Integer();
  } else if ((numbers.fraction || non_finite) && !numbers.beyond_float) {
    out.type = FieldType::Float();
    out.is_plain_float = !numbers.exponent && !non_finite;
  } else if (!non_finite) {
    out.type = DecimalType(numbers);
  }
}

void SettleDates(const TextProfile& profile, const FileHabits& file, Inferred& out) {
  DateOrder& order = out.spelling.date_order;
  if (profile.only_day_first + profile.only_month_first > 0) {
    order = profile.only_day_first >= profile.only_month_first ? DateOrder::kDayFirst
                                                               : DateOrder::kMonthFirst;
    out.ambiguous_dates =
        profile.only_day_first > 0 && profile.only_month_first > 0 && profile.Saw(P::kEitherOrder);
  } else if (profile.Saw(P::kEitherOrder)) {
    order = file.date_order;
    out.ambiguous_dates = order == DateOrder::kUnknown;
  } else if (profile.Saw(P::kSameInEitherOrder)) {
    order = DateOrder::kImmaterial;
  }
}

FieldType DateType(const TextProfile& profile) {
  if (!profile.Saw(P::kLocalTime | P::kInstant)) return FieldType::Of(Kind::kDate);
  return FieldType::Clock(profile.Saw(P::kInstant) ? Kind::kInstant : Kind::kTimestamp,
                          profile.Saw(P::kNanos) ? 9 : 6);
}

}  // namespace

std::vector<Inferred> Infer(std::span<const TextProfile> profiles,
                            std::span<const TextColumnRules> rules) {
  const FileHabits file(profiles, rules);
  std::vector<Inferred> columns(profiles.size());
  for (size_t i = 0; i < columns.size(); ++i) {
    const TextProfile& profile = profiles[i];
    Inferred& column = columns[i];
    const bool wants_type = rules[i].goal == Goal::kType;
    if (HoldsNumbers(profile, rules[i])) {
      SettleNumbers(profile, rules[i], file, column);
      if (wants_type) InferNumberType(profile, column);
      if (rules[i].wants_digits) column.type = DecimalType(NumbersAsSpelled(profile, column));
    } else if (HoldsDates(profile, rules[i])) {
      SettleDates(profile, file, column);
      if (wants_type) column.type = DateType(profile);
    } else if (wants_type && profile.seen == P::kBoolean) {
      column.type = FieldType::Of(Kind::kBoolean);
    }
    column.spelling.date_pattern = rules[i].date_pattern;
  }
  return columns;
}

}  // namespace wharf
