#include "types/text_profile.h"

#include <arpa/inet.h>

#include <algorithm>

#include "types/json_members.h"
#include "types/render.h"
#include "types/word.h"

namespace wharf {
namespace {

bool IsIpAddress(std::string_view text) {
  in_addr address{};
  return inet_pton(AF_INET, std::string(text).c_str(), &address) == 1;
}

using Goal = TextColumnRules::Goal;

/// Adds the values of one column of one batch to a profile.
class Profiler {
 public:
  Profiler(TextProfile& profile, const TextColumnRules& rules) : profile_(profile), rules_(rules) {}

  /// Returns whether the value has two readings.
  bool Add(std::string_view text, bool empty_is_missing) {
    two_readings_ = false;
    if (AddAmount(text)) return two_readings_;
    // A column keeps to one kind of value, so the kind seen so far is tried first.
    if (profile_.Saw(kDates) && AddDate(text)) return two_readings_;
    if (profile_.Saw(TextProfile::kBoolean) && AddBoolean(text)) return false;
    if (rules_.date_pattern != nullptr && rules_.goal != Goal::kNumbers && AddDate(text)) {
      return false;
    }
    if (rules_.goal != Goal::kDates && (AddPlainNumber(text) || AddNumber(text))) {
      return two_readings_;
    }
    if (rules_.goal != Goal::kNumbers && AddDate(text)) return two_readings_;
    const bool missing = Trim(text).empty() && (!text.empty() || empty_is_missing);
    if (!missing && !AddBoolean(text)) profile_.seen |= TextProfile::kText;
    return false;
  }

  /// Adds the rows from `row` on while they are NULL or plain numbers, as `Add` would, and returns
  /// the first other one.
  size_t AddPlainNumbers(const Column& text, size_t row) {
    if (rules_.currencies != nullptr || rules_.date_pattern != nullptr ||
        rules_.goal == Goal::kDates || profile_.Saw(kDates | TextProfile::kBoolean))
      return row;
    while (row < text.size && (text.IsNull(row) || AddPlainNumber(text.Text(row)))) ++row;
    return row;
  }

  /// As `Add`, for a JSON string, which is no number or boolean just for looking like one.
  bool AddJsonString(std::string_view text) {
    if (rules_.goal != Goal::kType) return Add(text, false);
    two_readings_ = false;
    if (AddDate(text) || AddAmount(text)) return two_readings_;
    const bool is_float = text == "NaN" || text == "Infinity" || text == "-Infinity";
    profile_.seen |= is_float ? TextProfile::kNonFinite : TextProfile::kText;
    return false;
  }

  /// A JSON number is the same whatever the decimal mark of the strings, and says nothing of that.
  void AddJsonLiteral(std::string_view text) {
    if (text.back() == 'e') {
      profile_.seen |= TextProfile::kLiteral | TextProfile::kBoolean;
      return;
    }
    profile_.seen |= TextProfile::kLiteral | TextProfile::kNumber;
    if (PlainNumber plain;
        text.size() <= 15 && plain.Parse(text, '.') && (plain.digits != 0 || !plain.negative)) {
      literals_.integer_digits = std::max<int64_t>(literals_.integer_digits, plain.integer_digits);
      literals_.scale = std::max<int64_t>(literals_.scale, plain.scale);
    } else if (!AddReading(text, {}, literals_)) {
      profile_.seen |= TextProfile::kText;
    } else if (!number_.IsFinite()) {
      profile_.seen |= TextProfile::kNonFinite;
    }
  }

  /// Call after the last value.
  void Finish() {
    literals_.fraction |= literals_.scale > 0 || literals_.exponent;
    profile_.with_point.Merge(literals_);
    profile_.with_comma.Merge(literals_);
  }

 private:
  bool AddAmount(std::string_view text) {
    if (rules_.currencies == nullptr || rules_.goal == Goal::kDates) return false;
    amount_.Resize(0);
    return rules_.currencies->AppendNumber(text, amount_) && AddNumber(amount_.view());
  }

  static constexpr uint32_t kDates =
      TextProfile::kDay | TextProfile::kLocalTime | TextProfile::kInstant;

  bool AddBoolean(std::string_view text) {
    if (!Word(text).IsOneOf("true", "false")) return false;
    profile_.seen |= TextProfile::kBoolean;
    return true;
  }

  /// The common numbers, about which there is little to learn.
  [[gnu::always_inline]] bool AddPlainNumber(std::string_view text) {
    const bool comma = profile_.Saw(TextProfile::kOnlyComma);
    PlainNumber plain;
    if (!plain.Parse(text, comma ? ',' : '.')) return false;
    const bool starts_with_zero = text[static_cast<int>(plain.negative)] == '0';
    if (starts_with_zero && (plain.integer_digits > 1 || (plain.negative && plain.scale == 0))) {
      return false;
    }
    TextProfile::Numbers& numbers = comma ? profile_.with_comma : profile_.with_point;
    if (plain.integer_digits + plain.scale > 15 && !numbers.beyond_float) return false;
    numbers.integer_digits = std::max<int64_t>(numbers.integer_digits, plain.integer_digits);
    profile_.seen |= TextProfile::kNumber;
    if (plain.scale == 0) {
      TextProfile::Numbers& other = comma ? profile_.with_point : profile_.with_comma;
      other.integer_digits = std::max<int64_t>(other.integer_digits, plain.integer_digits);
      return true;
    }
    if (!comma && !profile_.Saw(TextProfile::kOnlyPoint)) return false;
    numbers.fraction = true;
    numbers.scale = std::max<int64_t>(numbers.scale, plain.scale);
    return true;
  }

  bool AddNumber(std::string_view text) {
    const bool has_point = text.contains('.');
    const bool has_comma = text.contains(',');
    const bool as_point =
        rules_.decimal_mark != ',' && AddReading(text, rules_.StyleWith('.'), profile_.with_point);
    if (as_point && !number_.IsFinite()) {
      profile_.seen |= TextProfile::kNonFinite;
      return true;
    }
    // Once the mark is known to be a point, the other reading of the same digits is of no use.
    if (as_point && has_point && profile_.Saw(TextProfile::kOnlyPoint)) return true;
    const bool as_comma =
        rules_.decimal_mark != '.' && AddReading(text, rules_.StyleWith(','), profile_.with_comma);
    if (!as_point && !as_comma) return false;
    profile_.seen |=
        number_.IsFinite() || as_point ? TextProfile::kNumber : TextProfile::kNonFinite;
    if (as_point && as_comma) {
      two_readings_ = has_point || has_comma;
      if (two_readings_)
        profile_.seen |= has_point ? TextProfile::kEitherPoint : TextProfile::kEitherComma;
    } else if (has_point || has_comma) {
      profile_.seen |= as_point    ? TextProfile::kOnlyPoint
                       : has_comma ? TextProfile::kOnlyComma
                                   : TextProfile::kPointGroups;
      if (as_comma && has_point && has_comma) profile_.seen |= TextProfile::kGroupedComma;
      if (!as_point && !has_comma && !IsIpAddress(text)) profile_.seen |= TextProfile::kLongGroups;
    }
    return true;
  }

  bool AddReading(std::string_view text, NumberStyle style, TextProfile::Numbers& numbers) {
    if (!number_.Parse(text, style)) return false;
    if (!number_.IsFinite()) return true;
    const Number::Form& form = number_.form();
    const bool whole = !form.has_mark && !form.has_exponent;
    if (form.leading_zero || form.dangling_mark || (form.plus_sign && whole)) {
      profile_.seen |= TextProfile::kText;
    }
    const bool bare_exponent = form.has_exponent && !form.has_mark && !form.signed_exponent;
    const int64_t digits = number_.IntegerDigits();
    const auto fits_integer = [&] {
      return digits < 19 ||
             (digits == 19 && number_.Unscaled(0) >= INT64_MIN && number_.Unscaled(0) <= INT64_MAX);
    };
    numbers.Merge(
        {.fraction = (!whole && !bare_exponent) || (number_.IsZero() && number_.negative()),
         .exponent = form.has_exponent,
         .bare_exponent = bare_exponent,
         .grouped = form.grouped,
         .beyond_integer = whole && !fits_integer(),
         .beyond_float =
             numbers.beyond_float || (rules_.goal == Goal::kType && !number_.SurvivesAsDouble()),
         .integer_digits = digits,
         .scale = number_.Scale()});
    return true;
  }

  bool AddDate(std::string_view text) {
    DateText date;
    if (rules_.date_pattern != nullptr) {
      if (!Spelling{.date_pattern = rules_.date_pattern}.ParseDate(text, date)) return false;
    } else if (const bool day_first = ParseDateTime(text, DateOrder::kDayFirst, date);
               date.needs_order) {
      DateText other;
      const bool month_first = ParseDateTime(text, DateOrder::kMonthFirst, other);
      if (day_first && month_first) {
        two_readings_ = date.days != other.days;
        profile_.seen |=
            two_readings_ ? TextProfile::kEitherOrder : TextProfile::kSameInEitherOrder;
      } else if (day_first) {
        ++profile_.only_day_first;
      } else if (month_first) {
        ++profile_.only_month_first;
        date = other;
      } else {
        return false;
      }
    } else if (!day_first) {
      return false;
    }
    profile_.seen |= date.has_offset ? TextProfile::kInstant
                     : date.has_time ? TextProfile::kLocalTime
                                     : TextProfile::kDay;
    if (date.nanos % 1000 != 0) profile_.seen |= TextProfile::kNanos;
    return true;
  }

  TextProfile& profile_;
  const TextColumnRules& rules_;
  Number number_;
  Buffer amount_;
  TextProfile::Numbers literals_;
  bool two_readings_ = false;
};

}  // namespace

void TextProfile::Numbers::Merge(const Numbers& other) {
  fraction |= other.fraction;
  exponent |= other.exponent;
  bare_exponent |= other.bare_exponent;
  grouped |= other.grouped;
  beyond_integer |= other.beyond_integer;
  beyond_float |= other.beyond_float;
  integer_digits = std::max(integer_digits, other.integer_digits);
  scale = std::max(scale, other.scale);
}

TextColumnRules TextColumnRules::For(const FieldType& type) const {
  return {.goal = type.IsNested()   ? Goal::kMembers
                  : type.IsNumber() ? Goal::kNumbers
                  : type.IsDate()   ? Goal::kDates
                                    : Goal::kNothing,
          .decimal_mark = decimal_mark,
          .thousands = thousands,
          .date_pattern = date_pattern,
          .currencies = currencies,
          .shape = type};
}

void TextProfile::Add(const Batch& batch, size_t column, const TextColumnRules& rules) {
  if (batch.columns[column].type.kind != Kind::kUntyped) return;
  AddValues(batch.columns[column], rules, [&](size_t row) { return batch.PlaceOf(row); });
}

uint32_t TextProfile::AddScalars(const Column& text, const TextColumnRules& rules,
                                 const PlaceOfRow& place_of) {
  Profiler profiler(*this, rules);
  const auto note = [&](size_t row, bool has_two_readings) {
    if (!has_two_readings || ambiguous) [[likely]]
      return;
    ambiguous = place_of(row);
    ambiguous->value = RenderValue(text, row);
  };
  const uint32_t settled = rules.goal == Goal::kType ? uint32_t{kText} : 0;
  const Notation notation = text.type.notation;
  uint32_t containers = 0;
  for (size_t row = 0; row < text.size && (notation != Notation::kPlain || !Saw(settled)); ++row) {
    if (notation == Notation::kPlain) row = profiler.AddPlainNumbers(text, row);
    if (row == text.size || text.IsNull(row)) continue;
    if (notation != Notation::kPlain && !IsJsonString(text, row)) {
      const char opening = OpeningOf(text, row);
      if (opening == '\0') {
        profiler.AddJsonLiteral(text.Text(row));
      } else {
        containers |= opening == '{' ? kObject : kArray;
      }
    } else if (!Saw(settled) && !IsLayout(text, row)) {
      note(row, notation == Notation::kJson
                    ? profiler.AddJsonString(text.Text(row))
                    : profiler.Add(text.Text(row), text.type.empty_is_missing));
    }
  }
  profiler.Finish();
  if (Saw(kGroupedComma) ||
      (Saw(kOnlyComma) && notation == Notation::kPlain && !text.type.is_between_commas))
    seen |= kSureComma;
  return containers;
}

}  // namespace wharf
