#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/format_options.h"
#include "types/field_type.h"

namespace wharf::hive {

constexpr std::string_view kUsualNull = "\\N";

/// The separators and the escape of one table.
///
/// Level 0 separates the fields of a row. A list or struct uses the next level, and a map the next
/// two: one between its entries, and one after each key.
class Syntax {
 public:
  /// Takes the options of reading or of writing. Throws `Code::kUsage` if the characters could be
  /// taken for each other.
  template <typename Options>
  explicit Syntax(const Options& options) : escape_(options.escape), table_(options.hive_table) {
    separators_[0] = options.delimiter.value_or(separators_[0]);
    separators_[1] = options.item_separator.value_or(separators_[1]);
    separators_[2] = options.key_separator.value_or(separators_[2]);
    Check();
  }

  /// Throws past the last level.
  char Separator(size_t level) const;
  /// Those of the levels before `level`, which a value at that level must not show.
  std::string_view Enclosing(size_t level) const {
    return std::string_view(separators_).substr(0, level);
  }
  std::optional<char> escape() const { return escape_; }
  bool is_of_table() const { return table_.has_value(); }
  std::string_view null_text() const { return table_ ? table_->null_text : kUsualNull; }
  bool escapes_line_breaks() const { return !table_ || table_->escapes_line_breaks; }

  /// The level of the children of a `nested` value at `level`.
  static size_t LevelInside(const FieldType& nested, size_t level) {
    return level + (nested.kind == Kind::kMap ? 2 : 1);
  }

 private:
  void Check() const;

  /// Hive goes on with bytes that are not UTF-8.
  std::string separators_ =
      "\1\2\3\4\5\6\7\10\13\16\17\20\21\22\23\24\25\26\27\30\31\32\34\35\36\37";
  std::optional<char> escape_;
  std::optional<HiveTableText> table_;
};

}  // namespace wharf::hive
