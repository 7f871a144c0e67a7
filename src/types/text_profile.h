#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "types/batch.h"
#include "types/spelling.h"

namespace wharf {

/// What is asked of a column of untyped text, and what the user said about it.
struct TextColumnRules {
  enum class Goal : uint8_t {
    kNothing,  ///< It stays text or is not exported.
    kType,     ///< Find its type and its spelling.
    kNumbers,  ///< Its type is a number; find the spelling.
    kDates,    ///< Its type is a date; find the spelling.
    kMembers,  ///< Its type is `shape`; find the spellings of what that holds.
  };

  Goal goal = Goal::kNothing;
  /// With kNumbers: its type is a decimal whose digits are still to be found.
  bool wants_digits = false;
  char decimal_mark = 0;  ///< 0 where not given.
  char thousands = 0;
  std::shared_ptr<const DatePattern> date_pattern;
  std::shared_ptr<const Currencies> currencies;
  FieldType shape;

  /// These rules, for text whose type is known.
  TextColumnRules For(const FieldType& type) const;

  /// The style of numbers whose decimal mark is `mark`, with grouping.
  NumberStyle StyleWith(char mark) const {
    return {mark, thousands != 0 ? thousands : mark == '.' ? ',' : '.'};
  }
};

/// What the values of a column of text have shown so far, at any depth. Profiles of batches can be
/// merged.
struct TextProfile {
  /// Of any value.
  enum Seen : uint32_t {
    kText = 1 << 0,  ///< Something that only a string keeps.
    kBoolean = 1 << 1,
    kNumber = 1 << 2,
    kNonFinite = 1 << 3,
    kDay = 1 << 4,
    kLocalTime = 1 << 5,
    kInstant = 1 << 6,
    kNanos = 1 << 7,
    kOnlyPoint = 1 << 8,           ///< 12.75 or 1,234,567: a number only if the mark is a point.
    kOnlyComma = 1 << 9,           ///< 12,75 or 1.234,5
    kPointGroups = 1 << 10,        ///< 1.234.567, which may as well be an address or a code.
    kEitherPoint = 1 << 11,        ///< 1.234
    kEitherComma = 1 << 12,        ///< 7,400
    kEitherOrder = 1 << 13,        ///< 03/04/2024
    kSameInEitherOrder = 1 << 14,  ///< 03/03/2024
    kGroupedComma = 1 << 15,       ///< 1.234,5
    kLiteral = 1 << 16,            ///< A JSON number or word.
    kObject = 1 << 17,
    kArray = 1 << 18,
    kManyKeys = 1 << 19,    ///< The keys are data, and one member stands for all.
    kLoose = 1 << 20,       ///< The objects and arrays are in `Notation::kLoose`.
    kSureComma = 1 << 21,   ///< kOnlyComma, where other columns can go by it.
    kLongGroups = 1 << 22,  ///< kPointGroups that cannot be an IP address.
    kNesting = kObject | kArray | kManyKeys | kLoose,
  };

  /// The numbers, as they are under one decimal mark.
  struct Numbers {
    bool fraction = false;
    bool exponent = false;
    bool bare_exponent = false;  ///< 12E3, which may be a code.
    bool grouped = false;
    bool beyond_integer = false;
    bool beyond_float = false;
    int64_t integer_digits = 0;
    int64_t scale = 0;

    void Merge(const Numbers& other);
  };

  uint32_t seen = 0;
  Numbers with_point;
  Numbers with_comma;
  uint64_t only_day_first = 0;
  uint64_t only_month_first = 0;
  /// The first value that has two readings.
  std::optional<Place> ambiguous;
  /// Of the objects' members, in the order in which they came.
  std::vector<TextProfile> members;
  std::string member_name;
  /// Of the arrays' elements: one, once there has been an array.
  std::vector<TextProfile> elements;

  bool Saw(uint32_t any) const { return (seen & any) != 0; }

  void Add(const Batch& batch, size_t column, const TextColumnRules& rules);
  /// `later` describes rows that come after these.
  void Merge(const TextProfile& later);

  /// No type but JSON holds both a scalar and an array, say.
  bool HasMixedShapes() const;
  /// Brings loose values to one shape, at every depth: lone ones join the elements, and strings the
  /// members.
  void UnifyShapes();

 private:
  using PlaceOfRow = std::function<Place(size_t)>;

  void AddValues(const Column& text, const TextColumnRules& rules, const PlaceOfRow& place_of);
  /// Returns kObject and kArray for those that it passed over.
  uint32_t AddScalars(const Column& text, const TextColumnRules& rules, const PlaceOfRow& place_of);
  void AddCollections(const Column& text, Kind kind, const TextColumnRules& rules,
                      const PlaceOfRow& place_of);
  void AddObjects(const Column& text, const TextColumnRules& rules, const PlaceOfRow& place_of);
  TextProfile& Member(const std::string& name);
  size_t CountNodes() const;
  void TakeKeysAsData();
  void BoundMembers();
};

}  // namespace wharf
