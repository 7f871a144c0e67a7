#include "types/inference.h"

#include <algorithm>
#include <tuple>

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

/// The nested kind that the text is or becomes, else kNull.
Kind NestedKind(const TextProfile& profile, const TextColumnRules& rules) {
  if (rules.goal == Goal::kMembers) return rules.shape.kind;
  if (profile.Saw(P::kArray)) return Kind::kList;
  if (!profile.Saw(P::kObject)) return Kind::kNull;
  return profile.Saw(P::kManyKeys) ? Kind::kMap : Kind::kStruct;
}

/// Calls `visit(name, profile, rules)` for the members of a struct, or the values of a list or map.
template <typename Visit>
void ForEachChild(const TextProfile& profile, const TextColumnRules& rules, Visit visit) {
  const TextProfile unseen;
  if (rules.goal != Goal::kMembers) {
    for (const TextProfile& child : profile.Saw(P::kArray) ? profile.elements : profile.members)
      visit(child.member_name, child, rules);
  } else if (rules.shape.kind != Kind::kStruct) {
    visit("", profile.elements.empty() ? unseen : profile.elements.front(),
          rules.For(rules.shape.children.back().type));
  } else {
    for (const Field& field : rules.shape.children) {
      const auto member = std::ranges::find(profile.members, field.name, &P::member_name);
      visit(field.name, member == profile.members.end() ? unseen : *member, rules.For(field.type));
    }
  }
}

/// Gathers the numbers and the dates at any depth.
void Gather(const TextProfile& profile, const TextColumnRules& rules, TextProfile& numbers,
            TextProfile& dates) {
  if (profile.HasMixedShapes()) return;
  if (NestedKind(profile, rules) != Kind::kNull) {
    return ForEachChild(profile, rules,
                        [&](const std::string&, const TextProfile& child,
                            const TextColumnRules& own) { Gather(child, own, numbers, dates); });
  }
  if (HoldsNumbers(profile, rules)) numbers.Merge(profile);
  if (HoldsDates(profile, rules)) dates.Merge(profile);
}

/// What the columns of numbers and dates say about the file, where they agree.
struct FileHabits {
  char decimal_mark = 0;
  /// A list such as "1,2" is no reason to take 1.125 elsewhere for a thousand.
  bool is_sure = false;
  DateOrder date_order = DateOrder::kUnknown;

  FileHabits(std::span<const TextProfile> profiles, std::span<const TextColumnRules> rules) {
    TextProfile numbers;
    TextProfile dates;
    for (size_t i = 0; i < profiles.size(); ++i) Gather(profiles[i], rules[i], numbers, dates);
    if (numbers.Saw(P::kOnlyPoint) != numbers.Saw(P::kOnlyComma)) {
      decimal_mark = numbers.Saw(P::kOnlyPoint) ? '.' : ',';
      is_sure = decimal_mark == '.' || numbers.Saw(P::kSureComma);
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
    const bool is_unsettled =
        file.decimal_mark == 0
            ? profile.Saw(P::kEitherComma)
            : !file.is_sure && profile.Saw(P::kEitherPoint) && !profile.Saw(P::kPointGroups);
    out.ambiguous_numbers = is_unsettled && !shown_by_groups;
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
  const bool may_be_addresses =
      !profile.Saw(P::kLongGroups | P::kOnlyComma | P::kEitherComma | P::kEitherPoint);
  if ((profile.Saw(P::kPointGroups) && (point || may_be_addresses)) ||
      (numbers.bare_exponent && !numbers.fraction)) {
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

void InferScalar(const TextProfile& profile, const TextColumnRules& rules, const FileHabits& file,
                 Inferred& out) {
  const bool wants_type = rules.goal == Goal::kType;
  if (HoldsNumbers(profile, rules)) {
    SettleNumbers(profile, rules, file, out);
    if (wants_type) InferNumberType(profile, out);
    if (rules.wants_digits) out.type = DecimalType(NumbersAsSpelled(profile, out));
  } else if (HoldsDates(profile, rules)) {
    SettleDates(profile, file, out);
    if (wants_type) out.type = DateType(profile);
  } else if (wants_type && (profile.seen & ~P::kLiteral) == P::kBoolean) {
    out.type = FieldType::Of(Kind::kBoolean);
  }
  if (out.IsAmbiguous()) out.ambiguous = profile.ambiguous.value_or(Place());
}

Inferred InferColumn(const TextProfile& profile, const TextColumnRules& rules,
                     const FileHabits& file);

void InferNested(const TextProfile& profile, const TextColumnRules& rules, const FileHabits& file,
                 Inferred& out) {
  const Kind kind = out.type.kind;
  if (kind == Kind::kMap) out.type.children.push_back({"key", FieldType::Of(Kind::kString), false});
  ForEachChild(
      profile, rules,
      [&](const std::string& name, const TextProfile& values, const TextColumnRules& own) {
        Inferred child = InferColumn(values, own, file);
        // Values of several types under several keys are not one column that has widened.
        if (kind == Kind::kMap && child.type.kind == Kind::kString && values.Saw(P::kLiteral))
          child.type = FieldType::Of(Kind::kJson);
        if (child.IsAmbiguous() && !out.IsAmbiguous()) {
          out.ambiguous_numbers = child.ambiguous_numbers;
          out.ambiguous_dates = child.ambiguous_dates;
          out.ambiguous = child.ambiguous;
          if (kind == Kind::kStruct) out.ambiguous.column.insert(0, "." + name);
        }
        out.type.children.push_back({kind == Kind::kStruct ? name
                                     : kind == Kind::kMap  ? "value"
                                                           : "element",
                                     child.type});
        child.spelling.member_name = name;
        out.spelling.members.push_back(std::move(child.spelling));
      });
  // No file format has a struct without members.
  if (out.type.children.empty()) out.type = FieldType::Of(Kind::kJson);
}

Inferred InferColumn(const TextProfile& profile, const TextColumnRules& rules,
                     const FileHabits& file) {
  Inferred column;
  if (profile.HasMixedShapes()) {
    column.type = FieldType::Of(Kind::kJson);
  } else if (const Kind kind = NestedKind(profile, rules); kind != Kind::kNull) {
    column.type = FieldType::Of(kind);
    InferNested(profile, rules, file, column);
  } else {
    InferScalar(profile, rules, file, column);
  }
  column.spelling.date_pattern = rules.date_pattern;
  column.spelling.currencies = rules.currencies;
  return column;
}

}  // namespace

bool Inferred::operator==(const Inferred& other) const {
  const auto conclusions = [](const Inferred& column) {
    return std::tie(column.type, column.spelling, column.is_plain_float, column.ambiguous_numbers,
                    column.ambiguous_dates);
  };
  return conclusions(*this) == conclusions(other);
}

std::vector<Inferred> Infer(std::span<const TextProfile> profiles,
                            std::span<const TextColumnRules> rules) {
  std::vector<TextProfile> unified(std::from_range, profiles);
  for (TextProfile& profile : unified) profile.UnifyShapes();
  const FileHabits file(unified, rules);
  std::vector<Inferred> columns;
  columns.reserve(unified.size());
  for (size_t i = 0; i < unified.size(); ++i)
    columns.push_back(InferColumn(unified[i], rules[i], file));
  return columns;
}

}  // namespace wharf
