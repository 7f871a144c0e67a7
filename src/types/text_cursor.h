#pragma once

#include <string_view>

#include "base/strings.h"

namespace wharf {

/// Reads a short text from left to right. What does not match is left unread.
class TextCursor {
 public:
  explicit TextCursor(std::string_view text) : at_(text.begin()), end_(text.end()) {}

  bool AtEnd() const { return at_ == end_; }
  /// The next character; 0 at the end.
  char Peek() const { return AtEnd() ? '\0' : *at_; }

  bool Skip(char c) {
    if (AtEnd() || *at_ != c) return false;
    ++at_;
    return true;
  }

  /// Skips `word` in any letter case.
  bool Skip(std::string_view word) {
    if (!EqualsIgnoringAsciiCase(std::string_view(at_, end_).substr(0, word.size()), word)) {
      return false;
    }
    at_ += word.size();
    return true;
  }

  /// Skips any spaces, including the narrow one that Java and macOS put before AM and PM.
  bool SkipSpaces() {
    const char* const start = at_;
    while (Skip(' ') || (Peek() == '\xE2' && Skip("\u202F"))) {
    }
    return at_ != start;
  }

  /// Reads up to `most` digits into `value`, and returns how many there were.
  int ReadNumber(int most, int& value) {
    int count = 0;
    for (value = 0; count < most && !AtEnd() && IsDigit(*at_); ++count) {
      value = value * 10 + (*at_++ - '0');
    }
    return count;
  }

 private:
  const char* at_;
  const char* end_;
};

}  // namespace wharf
