#pragma once

#include <optional>
#include <string_view>

#include "base/buffer.h"
#include "formats/format_options.h"

namespace wharf::key_value {

/// Reads the pairs of one line after another.
class PairReader {
 public:
  enum class Fault : uint8_t { kNone, kNoSeparator, kUnclosedQuote, kTextAfterQuote };

  struct Pair {
    std::string_view key;
    std::string_view value;
    bool is_quoted = false;
  };

  /// A space as `delimiter` stands for any run of spaces and tabs.
  PairReader(char delimiter, const ReadOptions& options)
      : delimiter_(delimiter),
        separator_(options.key_separator.value_or('=')),
        quote_(options.quote) {}

  char separator() const { return separator_; }

  void Start(std::string_view line) {
    rest_ = line;
    fault_ = Fault::kNone;
  }
  /// Valid until the next call. Nothing at the end of the line, or at a fault.
  std::optional<Pair> Next();

  Fault fault() const { return fault_; }
  /// The last key, or the word that has no separator.
  std::string_view key() const { return key_; }

 private:
  bool IsDelimiter(char c) const { return c == delimiter_ || (delimiter_ == ' ' && c == '\t'); }
  void SkipPadding();
  /// Reads up to a delimiter or `end`, or to the closing quote.
  std::string_view ReadWord(char end, Buffer& unescaped);
  std::string_view ReadQuoted(Buffer& unescaped);

  char delimiter_;
  char separator_;
  std::optional<char> quote_;
  std::string_view rest_;
  std::string_view key_;
  Fault fault_ = Fault::kNone;
  Buffer key_bytes_;
  Buffer value_bytes_;
};

/// What stands between the pairs in the lines of `sample`.
char FindDelimiter(std::string_view sample, const ReadOptions& options);

}  // namespace wharf::key_value
