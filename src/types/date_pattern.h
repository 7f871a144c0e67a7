#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "types/column.h"
#include "types/date_text.h"

namespace wharf {

/// A date spelling in Java's letters, such as `dd/MM/yyyy hh:mm a`. Names are English.
class DatePattern {
 public:
  /// Throws `Code::kUsage` for a letter that it does not know.
  explicit DatePattern(std::string_view pattern);

  /// `out` must be fresh.
  bool Parse(std::string_view text, DateText& out) const;

  /// Appends a `local` time, whose zone is `offset` seconds ahead of UTC.
  void Format(Moment local, int64_t offset, Buffer& out) const;

  /// From its first letter of the date to its last, less any time between. Itself if it has none.
  DatePattern DayPart() const;

  bool HasOffset() const { return Has("XxZ"); }
  const std::string& text() const { return text_; }

 private:
  /// `count` times a pattern letter, or with `count` 0 a literal character.
  struct Token {
    char letter;
    int count;
  };
  struct Fields;

  bool Has(std::string_view letters) const;
  bool Read(size_t index, TextCursor& cursor, Fields& fields, DateText& out) const;

  std::string text_;
  std::vector<Token> tokens_;
  bool has_date_ = false;
  bool has_time_ = false;
  bool has_half_day_ = false;
};

}  // namespace wharf
