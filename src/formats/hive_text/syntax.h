#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/format_options.h"
#include "types/field_type.h"

namespace wharf::hive {

constexpr std::string_view kNullText = "\\N";

/// The separators and the escape of one table.
///
/// Level 0 separates the fields of a row. A list or struct uses the next level, and a map the next
/// two: one between its entries, and one after each key.
class Syntax {
 public:
  /// Both throw `Code::kUsage` if the characters could be taken for each other.
  explicit Syntax(const ReadOptions& options);
  explicit Syntax(const WriteOptions& options);

  /// Throws past the last level.
  char Separator(size_t level) const;
  /// Those of the levels before `level`, which a value at that level must not show.
  std::string_view Enclosing(size_t level) const {
    return std::string_view(separators_).substr(0, level);
  }
  std::optional<char> escape() const { return escape_; }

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
};

}  // namespace wharf::hive
