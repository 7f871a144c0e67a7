#pragma once

// The grammar of JSON. Values are never interpreted, so a number keeps its digits however many.
// All text given here must be followed by padding, as the text of a column is.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "types/column.h"
#include "types/json_bytes.h"

namespace wharf {

constexpr bool IsJsonSpace(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

/// A value as it is written; of a string, what is between the quotes.
struct JsonToken {
  std::string_view text;
  bool has_escapes = false;
};

/// Reads JSON from left to right. Like Python, it takes the words NaN, Infinity and -Infinity too.
class JsonCursor {
 public:
  /// What it has read that the grammar allows, and that many a reader would get wrong.
  struct Oddities {
    /// Looked for in the objects that `ReadValue` reads.
    std::optional<std::string> repeated_key;
    bool has_half_character = false;  ///< A surrogate without its partner.
    bool has_non_finite = false;
    bool is_too_deep = false;
  };

  explicit JsonCursor(size_t most_levels) : most_levels_(most_levels) {}

  void Start(std::string_view text) {
    at_ = text.begin();
    end_ = text.end();
    oddities_ = {};
  }

  /// After a failure: at the fault, which is the end if the text only stops too soon.
  const char* at() const { return at_; }
  const Oddities& oddities() const { return oddities_; }
  void NoteRepeatedKey(const std::string& key) { oddities_.repeated_key = key; }

  /// The next byte that is not white space; 0 at the end.
  char Peek() {
    for (; at_ < end_; ++at_) {
      if (*at_ > ' ' || !IsJsonSpace(*at_)) [[likely]]
        return *at_;
    }
    return '\0';
  }
  bool AtEnd() { return Peek() == '\0' && at_ == end_; }

  bool Skip(char c) {
    if (Peek() != c) return false;
    ++at_;
    return true;
  }

  /// Skips `bytes`, which must be padded too, if they come next.
  bool SkipExactly(std::string_view bytes) {
    if (bytes.size() > static_cast<size_t>(end_ - at_)) return false;
    if (!StartsWith(at_, bytes)) return false;
    at_ += bytes.size();
    return true;
  }

  /// Reads a key and its colon.
  bool ReadKey(JsonToken& key) { return Peek() == '"' && ReadString(key) && Skip(':'); }

  /// With `kIsValid`, the text is known to be JSON, and objects and arrays are not looked into.
  template <bool kIsValid = false>
  [[gnu::always_inline]] bool ReadValue(JsonToken& value) {
    const char first = Peek();
    if (first == '"') return ReadString(value);
    const char* const begin = at_;
    bool is_read = true;
    if (first != '{' && first != '[') {
      is_read = ReadNumberOrWord();
    } else if constexpr (kIsValid) {
      is_read = SkipContainer();
    } else {
      is_read = ReadContainer();
    }
    value = {{begin, at_}};
    return is_read;
  }

  /// Goes past an object or array, heeding only quotes and brackets. False if it does not end.
  bool SkipContainer();

 private:
  struct Key {
    uint64_t hash;
    JsonToken token;
  };
  struct Level {
    char closer;
    size_t first_key;
  };

  [[gnu::always_inline]] bool ReadString(JsonToken& string) {
    const char* const begin = ++at_;
    string.has_escapes = false;
    while (true) {
      at_ += FindUnsafeInJson(at_, end_ - at_);
      if (at_ == end_) return false;
      if (*at_ == '"') [[likely]]
        break;
      if (!ReadEscape()) return false;
      string.has_escapes = true;
    }
    string.text = {begin, at_++};
    return true;
  }

  [[gnu::always_inline]] bool ReadNumberOrWord() {
    // Most are digits with perhaps a point among them, which takes no loop.
    const char* const digits = at_ + static_cast<int>(at_ < end_ && *at_ == '-');
    const uint32_t others = ~MatchRange16(digits, '0', '9');
    int size = std::countr_zero(others);
    bool is_plain = size == 1 || (size > 1 && *digits != '0');
    if (digits[size] == '.') {
      const int places = std::countr_zero(others >> (size + 1));
      is_plain &= places > 0;
      size += places + 1;
    }
    if (!is_plain || size >= 16 || digits + size > end_ || (digits[size] | ' ') == 'e')
      return ReadOtherLiteral();
    at_ = digits + size;
    return true;
  }

  static bool StartsWith(const char* text, std::string_view bytes) {
    if (bytes.size() > 16) return std::memcmp(text, bytes.data(), bytes.size()) == 0;
    UInt128 a;
    UInt128 b;
    std::memcpy(&a, text, sizeof a);
    std::memcpy(&b, bytes.data(), sizeof b);
    return !bytes.empty() && (a ^ b) << (128 - 8 * bytes.size()) == 0;
  }

  bool ReadOtherLiteral();
  bool ReadWord(std::string_view word);
  bool ReadDigits();
  bool ReadEscape();
  bool ReadContainer();
  bool OpenLevel();
  bool ReadKeyOfLevel();
  void CloseLevel();

  const char* at_ = nullptr;
  const char* end_ = nullptr;
  size_t most_levels_;
  Oddities oddities_;
  std::vector<Level> levels_;
  std::vector<Key> keys_;
};

/// Appends the characters of a string that `JsonCursor` has read.
void AppendUnescaped(std::string_view text, Buffer& out);
std::string Unescaped(const JsonToken& string);

}  // namespace wharf
