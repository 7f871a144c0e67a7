#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wharf {

/// The stated limits. Input past one is refused at once.
constexpr size_t kMaxFieldBytes = size_t{256} << 20;
constexpr size_t kMaxColumns = 16384;
constexpr int kMaxNesting = 64;

/// The most digits that `Kind::kDecimal` holds.
constexpr int kMaxDecimalDigits = 38;

/// What a column holds; the comments say how `Column` stores it.
enum class Kind : uint8_t {
  kNull,        ///< Nothing: every value is NULL.
  kBoolean,     ///< uint8_t.
  kInteger,     ///< int64_t, whatever its `bits`.
  kFloat,       ///< double, whatever its `bits`.
  kDecimal,     ///< Int128: the value times ten to the `scale`.
  kBigDecimal,  ///< Text: digits with an optional minus and point, of any length.
  kDate,        ///< int32_t days since 1970.
  kTime,        ///< Moment since midnight.
  kTimestamp,   ///< Moment on a local clock.
  kInstant,     ///< Moment in UTC.
  kString,      ///< Text, valid UTF-8.
  kUuid,        ///< Text, in lower case with hyphens.
  kJson,        ///< Text.
  kBinary,      ///< Text storage, any bytes.
  kUntyped,     ///< Text from a file without types, still to be parsed.
  kList,        ///< Ranges of one child.
  kStruct,      ///< A child for each member.
  kMap,         ///< Ranges of two children: keys and values.
};

/// How kUntyped text is written.
///
/// Other than in kPlain, the byte after each text is a quote if it is a string, whose escapes have
/// been resolved. Any other text is a valid JSON number, word, object or array.
enum class Notation : uint8_t {
  kPlain,
  kJson,
  /// As XML is: a string may spell a value of any type, one value may stand for a list of one, and
  /// a string for a struct that has only `kTextMember`.
  kLoose,
};

constexpr std::string_view kTextMember = "_text";

struct Field;

struct FieldType {
  Kind kind = Kind::kNull;
  /// The width of an integer or float. A decimal that came from an unsigned 64-bit integer has 64.
  int bits = 0;
  bool is_unsigned = false;
  /// The digits of a decimal; 0 for any number of them.
  int precision = 0;
  /// The digits after the point, of a decimal or of a second.
  int scale = 0;
  /// kBigDecimal: each value keeps its own digits after the point, and `scale` only caps them.
  /// kTimestamp: the file does not say whether there are digits past `scale`.
  bool free_scale = false;
  /// kBigDecimal: it can hold NaN, and with `free_scale` the infinities too.
  bool holds_nan = false;
  /// kUntyped: the file quotes every field, so `""` is its only way to write a missing number.
  bool empty_is_missing = false;
  /// kUntyped: commas separate the fields, so one in a number says little about other columns.
  bool is_between_commas = false;
  Notation notation = Notation::kPlain;
  std::vector<Field> children;

  static FieldType Of(Kind kind);
  static FieldType Integer(int bits = 64, bool is_unsigned = false);
  static FieldType Float(int bits = 64);
  /// kDecimal where that can hold it, else kBigDecimal.
  static FieldType Decimal(int precision, int scale);
  /// kBigDecimal with `free_scale`. By default it has no limits.
  static FieldType FreeDecimal(int precision = 0, int scale = 0);
  /// For kTime, kTimestamp and kInstant.
  static FieldType Clock(Kind kind, int scale = 6);

  bool IsNumber() const { return kind >= Kind::kInteger && kind <= Kind::kBigDecimal; }
  bool IsDate() const {
    return kind >= Kind::kDate && kind <= Kind::kInstant && kind != Kind::kTime;
  }
  bool IsClock() const { return kind >= Kind::kTime && kind <= Kind::kInstant; }
  bool IsNested() const { return kind >= Kind::kList; }
  /// For a decimal: whether `Decimal(precision, scale)` is a kDecimal that holds all its values.
  bool FitsDecimal() const {
    return precision > 0 && precision <= kMaxDecimalDigits && scale >= 0 && scale <= precision &&
           !holds_nan;
  }
  bool IsStoredAsText() const {
    return kind == Kind::kBigDecimal || (kind >= Kind::kString && kind <= Kind::kUntyped);
  }

  /// As `--type` takes it: "integer", "decimal(12,2)", "timestamptz", "list<string>".
  std::string Name() const;
  /// The documented field type that it belongs to: "INTEGER", "BIG_DECIMAL", "DATE".
  std::string_view Family() const;

  bool operator==(const FieldType&) const;
};

struct Field {
  std::string name;
  FieldType type;
  bool nullable = true;
  /// It is part of a key, so a target must be able to index it and compare it exactly.
  bool is_key = false;
  /// The user gave its type.
  bool is_declared = false;

  bool operator==(const Field&) const = default;
};

using Schema = std::vector<Field>;

/// Reads a `--type` value, in any letter case. The names of members keep theirs.
std::optional<FieldType> ParseFieldType(std::string_view name);

/// The narrowest type that holds every value of both, or nothing if there is none.
std::optional<FieldType> CommonType(const FieldType& a, const FieldType& b);

}  // namespace wharf
