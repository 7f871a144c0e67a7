#include "types/json_cursor.h"

#include <simdutf.h>

#include <algorithm>
#include <array>
#include <span>

#include "base/strings.h"

namespace wharf {
namespace {

constexpr std::string_view kEscapeLetters = "\"\\/bfnrt";
constexpr std::string_view kEscaped = "\"\\/\b\f\n\r\t";
constexpr size_t kUnitLength = 6;  ///< Of \u0041.

/// The code unit of the escape that `text` starts with, or -1.
int CodeUnit(std::string_view text) {
  if (text.size() < kUnitLength || !text.starts_with("\\u")) return -1;
  int unit = 0;
  for (const char digit : text.substr(2, 4)) {
    if (HexValue(digit) < 0) return -1;
    unit = unit * 16 + HexValue(digit);
  }
  return unit;
}

bool IsHighSurrogate(int unit) { return unit >= 0xD800 && unit < 0xDC00; }
bool IsLowSurrogate(int unit) { return unit >= 0xDC00 && unit < 0xE000; }

/// Each bit becomes the parity of those up to it.
uint64_t PrefixParity(uint64_t bits) {
  for (int shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
  return bits;
}

/// The bytes that follow a backslash which is not itself escaped. `carry` is that bit of the
/// next 64.
uint64_t EscapedBytes(uint64_t backslashes, uint64_t& carry) {
  uint64_t escaped = std::exchange(carry, 0);
  for (backslashes &= ~escaped; backslashes != 0;) {
    const uint64_t backslash = backslashes & -backslashes;
    escaped |= backslash << 1;
    carry = backslash >> 63;
    backslashes &= ~(backslash | backslash << 1);
  }
  return escaped;
}

uint64_t HashOf(const JsonToken& key) {
  const std::hash<std::string_view> hash;
  if (!key.has_escapes && key.text.size() >= sizeof(uint64_t)) return hash(key.text);
  const std::string unescaped = key.has_escapes ? Unescaped(key) : std::string();
  const std::string_view text = key.has_escapes ? unescaped : key.text;
  if (text.size() >= sizeof(uint64_t)) return hash(text);
  uint64_t bytes = 0;
  for (const char c : text) bytes = bytes << 8 | static_cast<uint8_t>(c);
  return bytes;
}

}  // namespace

bool JsonCursor::ReadWord(std::string_view word) {
  const std::string_view rest(at_, end_);
  const size_t same =
      rest.starts_with(word) ? word.size() : std::ranges::mismatch(rest, word).in1 - at_;
  at_ += same;
  return same == word.size();
}

bool JsonCursor::ReadDigits() {
  const char* const begin = at_;
  at_ = std::find_if_not(at_, end_, IsDigit);
  return at_ != begin;
}

bool JsonCursor::ReadOtherLiteral() {
  const auto is_next = [&](char c) { return at_ < end_ && *at_ == c; };
  const auto skip = [&](char c) { return is_next(c) && ++at_ != nullptr; };
  if (is_next('t') || is_next('f')) return ReadWord(*at_ == 't' ? "true" : "false");
  if (is_next('n')) return ReadWord("null");
  if (const bool negative = skip('-'); is_next('I') || (is_next('N') && !negative)) {
    oddities_.has_non_finite = true;
    return ReadWord(*at_ == 'I' ? "Infinity" : "NaN");
  }
  if (!skip('0') && !ReadDigits()) return false;
  if (skip('.') && !ReadDigits()) return false;
  if (!skip('e') && !skip('E')) return true;
  if (!skip('+')) skip('-');
  return ReadDigits();
}

bool JsonCursor::ReadEscape() {
  const std::string_view rest(at_, end_);
  if (rest.front() != '\\') return false;
  if (rest.size() >= 2 && kEscapeLetters.contains(rest[1])) {
    at_ += 2;
    return true;
  }
  const int unit = CodeUnit(rest);
  if (unit < 0) {
    if (rest.size() < kUnitLength && !rest.contains('"')) at_ = end_;
    return false;
  }
  const bool is_pair = IsHighSurrogate(unit) && IsLowSurrogate(CodeUnit(rest.substr(kUnitLength)));
  oddities_.has_half_character |= !is_pair && (IsHighSurrogate(unit) || IsLowSurrogate(unit));
  at_ += is_pair ? 2 * kUnitLength : kUnitLength;
  return true;
}

bool JsonCursor::OpenLevel() {
  if (levels_.size() == most_levels_) {
    oddities_.is_too_deep = true;
    return false;
  }
  levels_.push_back({*at_++ == '{' ? '}' : ']', keys_.size()});
  return true;
}

bool JsonCursor::ReadKeyOfLevel() {
  if (levels_.back().closer == ']') return true;
  JsonToken key;
  if (!ReadKey(key)) return false;
  keys_.push_back({HashOf(key), key});
  return true;
}

void JsonCursor::CloseLevel() {
  constexpr size_t kFewKeys = 24;
  const std::span<Key> keys = std::span(keys_).subspan(levels_.back().first_key);
  const bool sorts = keys.size() > kFewKeys;
  if (sorts) std::ranges::sort(keys, {}, &Key::hash);
  for (size_t i = 1; i < keys.size() && !oddities_.repeated_key; ++i) {
    for (size_t other = i; other-- > 0;) {
      if (keys[other].hash != keys[i].hash) {
        if (sorts) break;
      } else if (Unescaped(keys[other].token) == Unescaped(keys[i].token)) {
        NoteRepeatedKey(Unescaped(keys[i].token));
      }
    }
  }
  keys_.resize(levels_.back().first_key);
  levels_.pop_back();
}

bool JsonCursor::ReadContainer() {
  levels_.clear();
  keys_.clear();
  while (true) {
    const char first = Peek();
    if (first == '{' || first == '[') {
      if (!OpenLevel()) return false;
      if (Peek() != levels_.back().closer) {
        if (!ReadKeyOfLevel()) return false;
        continue;
      }
    } else if (JsonToken string; !(first == '"' ? ReadString(string) : ReadNumberOrWord())) {
      return false;
    }
    while (!Skip(',')) {
      if (!Skip(levels_.back().closer)) return false;
      CloseLevel();
      if (levels_.empty()) return true;
    }
    if (!ReadKeyOfLevel()) return false;
  }
}

bool JsonCursor::SkipContainer() {
  int64_t depth = 0;
  uint64_t escape_carry = 0;
  uint64_t in_string = 0;
  for (const char* at = at_; at < end_; at += 64) {
    const uint64_t quotes = Match64(at, '"') & ~EscapedBytes(Match64(at, '\\'), escape_carry);
    in_string = PrefixParity(quotes) ^ -(in_string >> 63);
    uint64_t brackets = Match64(at, '{', '[', '}', ']') & ~in_string;
    for (; brackets != 0; brackets &= brackets - 1) {
      const char* const bracket = at + std::countr_zero(brackets);
      if (bracket >= end_) break;
      depth += (*bracket & 2) - 1;  // That bit is set in the opening ones.
      if (depth > 0) continue;
      at_ = bracket + 1;
      return true;
    }
  }
  at_ = end_;
  return false;
}

void AppendUnescaped(std::string_view text, Buffer& out) {
  char* at = out.Room(text.size());
  while (true) {
    const size_t plain = FindAny(text.data(), text.size(), '\\');
    at = CopyPadded(at, text.data(), plain);
    text.remove_prefix(plain);
    if (text.empty()) break;
    if (text[1] != 'u') {
      *at++ = kEscaped[kEscapeLetters.find(text[1])];
      text.remove_prefix(2);
      continue;
    }
    const int unit = CodeUnit(text);
    const int low = IsHighSurrogate(unit) ? CodeUnit(text.substr(kUnitLength)) : -1;
    const std::array units = {static_cast<char16_t>(unit), static_cast<char16_t>(low)};
    const size_t count = IsLowSurrogate(low) ? 2 : 1;
    at += simdutf::convert_utf16_to_utf8(units.data(), count, at);
    text.remove_prefix(count * kUnitLength);
  }
  out.EndAt(at);
}

std::string Unescaped(const JsonToken& string) {
  if (!string.has_escapes) return std::string(string.text);
  Buffer bytes;
  AppendUnescaped(string.text, bytes);
  return std::string(bytes.view());
}

}  // namespace wharf
