#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace wharf {

constexpr bool IsDigit(char c) { return static_cast<unsigned char>(c - '0') < 10; }
constexpr bool IsBlank(char c) { return c == ' ' || c == '\t'; }
constexpr char LowerAscii(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }
constexpr bool IsLetter(char c) { return LowerAscii(c) >= 'a' && LowerAscii(c) <= 'z'; }

/// The value of a hexadecimal digit, or -1.
constexpr int HexValue(char c) {
  if (IsDigit(c)) return c - '0';
  return LowerAscii(c) >= 'a' && LowerAscii(c) <= 'f' ? LowerAscii(c) - 'a' + 10 : -1;
}

/// Drops spaces and tabs from both ends.
constexpr std::string_view Trim(std::string_view text) {
  while (!text.empty() && IsBlank(text.front())) text.remove_prefix(1);
  while (!text.empty() && IsBlank(text.back())) text.remove_suffix(1);
  return text;
}

std::string LowerAscii(std::string_view text);
bool EqualsIgnoringAsciiCase(std::string_view a, std::string_view b);

/// Lower case in every script, whatever the locale: the key by which names match ignoring case.
std::string FoldCase(std::string_view utf8);

std::vector<std::string> Split(std::string_view text, char separator);
std::string Join(std::span<const std::string> parts, std::string_view separator);
std::string ReplaceAll(std::string_view text, std::string_view from, std::string_view to);

/// Puts `mark` around `text` and doubles it inside, as SQL and CSV do.
std::string Enclose(std::string_view text, char mark);

/// `text` for a message: in double quotes, with control characters escaped, and cut if long.
std::string Quoted(std::string_view text);

/// "a", "b" and "c", each as `Quoted` gives it. A long list ends with a count of the rest.
std::string QuotedList(std::span<const std::string> names);

/// Escapes every byte but letters, digits and those in `keep`.
std::string PercentEncode(std::string_view text, std::string_view keep = "");

/// Decodes %XX; any other percent sign stands for itself.
std::string PercentDecode(std::string_view text);

}  // namespace wharf
