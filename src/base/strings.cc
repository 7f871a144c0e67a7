#include "base/strings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <simdutf.h>

#include <algorithm>
#include <clocale>
#include <cwctype>

namespace wharf {

std::string LowerAscii(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = LowerAscii(c);
  return lower;
}

bool EqualsIgnoringAsciiCase(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, [](char x, char y) { return LowerAscii(x) == LowerAscii(y); });
}

std::string FoldCase(std::string_view utf8) {
  if (simdutf::validate_ascii(utf8.data(), utf8.size())) return LowerAscii(utf8);
  static const locale_t kUnicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  std::u32string wide(utf8.size(), 0);
  wide.resize(simdutf::convert_utf8_to_utf32(utf8.data(), utf8.size(), wide.data()));
  if (kUnicode == nullptr || wide.empty()) return LowerAscii(utf8);
  for (char32_t& c : wide) c = towlower_l(c, kUnicode);
  std::string folded(wide.size() * 4, 0);
  folded.resize(simdutf::convert_utf32_to_utf8(wide.data(), wide.size(), folded.data()));
  return folded;
}

std::vector<std::string> Split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (size_t end = 0; (end = text.find(separator)) != std::string_view::npos;) {
    parts.emplace_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.emplace_back(text);
  return parts;
}

std::string Join(std::span<const std::string> parts, std::string_view separator) {
  return fmt::to_string(fmt::join(parts, separator));
}

std::string ReplaceAll(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (size_t at = 0; (at = text.find(from)) != std::string_view::npos;) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

std::string Enclose(std::string_view text, char mark) {
  return mark + ReplaceAll(text, std::string(1, mark), std::string(2, mark)) + mark;
}

std::string Quoted(std::string_view text) {
  constexpr size_t kLongest = 120;
  if (text.size() <= kLongest) return fmt::format("{:?}", text);
  return fmt::format("{:?}...", text.substr(0, simdutf::trim_partial_utf8(text.data(), kLongest)));
}

std::string QuotedList(std::span<const std::string> names) {
  constexpr size_t kMost = 12;
  std::vector<std::string> parts;
  for (const std::string& name : names.first(std::min(names.size(), kMost))) {
    parts.push_back(Quoted(name));
  }
  if (names.size() > kMost) parts.push_back(fmt::format("{} more", names.size() - kMost));
  if (parts.size() < 2) return Join(parts, "");
  return Join(std::span(parts).first(parts.size() - 1), ", ") + " and " + parts.back();
}

std::string PercentEncode(std::string_view text, std::string_view keep) {
  std::string encoded;
  for (const char c : text) {
    if (IsLetter(c) || IsDigit(c) || keep.contains(c)) {
      encoded += c;
    } else {
      encoded += fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
  }
  return encoded;
}

std::string PercentDecode(std::string_view text) {
  std::string decoded;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '%' && i + 2 < text.size() && HexValue(text[i + 1]) >= 0 &&
        HexValue(text[i + 2]) >= 0) {
      decoded += static_cast<char>(HexValue(text[i + 1]) * 16 + HexValue(text[i + 2]));
      i += 2;
    } else {
      decoded += text[i];
    }
  }
  return decoded;
}

}  // namespace wharf
