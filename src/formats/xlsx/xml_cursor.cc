#include "formats/xlsx/xml_cursor.h"

#include <simdutf.h>

#include <array>
#include <charconv>

#include "base/byte_scan.h"
#include "base/strings.h"

namespace wharf::xlsx {
namespace {

constexpr std::string_view kCdata = "<![CDATA[";
constexpr size_t kEscapeLength = 7;

bool IsSpace(char c) { return static_cast<unsigned char>(c) <= ' '; }

bool StartsAside(std::string_view tag) {
  return tag.size() > 1 && (tag[1] == '!' || tag[1] == '?');
}

}  // namespace

Error DamagedPart(std::string_view fault, const std::string& part) {
  return Error(Code::kInvalidData, "is not a sound workbook: {}", fault)
      .At({part})
      .Hint("open it in a spreadsheet program, and save it again");
}

size_t LengthOfAside(std::string_view text, const std::string& part) {
  if (text.starts_with("<!D")) throw DamagedPart(kDeclaresEntities, part);
  const std::string_view end = text.starts_with("<?")     ? "?>"
                               : text.starts_with(kCdata) ? "]]>"
                                                          : "-->";
  const size_t at = text.find(end, 2);
  return at == std::string_view::npos ? at : at + end.size();
}

void XmlCursor::Fail(std::string_view fault) const { throw DamagedPart(fault, part_); }

std::string_view XmlCursor::TakeAside() {
  const size_t length = LengthOfAside(rest_, part_);
  if (length == std::string_view::npos) Fail();
  return std::exchange(rest_, rest_.substr(length)).substr(0, length);
}

void XmlCursor::ReadTag(Tag& tag) {
  const char* at = rest_.data() + 1;
  const char* const end = rest_.data() + rest_.size();
  const auto peek = [&] {
    if (at == end) [[unlikely]]
      Fail();
    return *at;
  };
  tag = {};
  tag.closes = peek() == '/';
  tag.opens = !tag.closes;
  at += static_cast<int>(tag.closes);
  const char* const qualified = at;
  const char* local = at;
  for (char c = peek(); !IsSpace(c) && c != '>' && c != '/'; c = peek()) {
    ++at;
    if (c == ':') local = at;
  }
  tag.prefix = {qualified, local};
  tag.name = {local, at};
  while (true) {
    while (IsSpace(peek())) ++at;
    if (*at == '/' || *at == '>') break;
    const char* const name = at;
    while (peek() != '"' && *at != '\'') {
      if (*at++ == '>') Fail();
    }
    const char quote = *at++;
    const std::string_view value(at, FindAny(at, end - at, quote));
    at += value.size();
    peek();
    ++at;
    if (name[1] != '=' && !IsSpace(name[1])) continue;
    if (*name == 'r') tag.r = value;
    if (*name == 's') tag.s = value;
    if (*name == 't') tag.t = value;
  }
  tag.closes |= *at == '/';
  at += static_cast<int>(*at == '/');
  if (peek() != '>') Fail();
  rest_ = {at + 1, end};
}

bool XmlCursor::Next(Tag& tag) {
  while (true) {
    if (!rest_.starts_with('<')) rest_.remove_prefix(FindAny(rest_.data(), rest_.size(), '<'));
    if (rest_.empty()) return false;
    if (!StartsAside(rest_)) break;
    TakeAside();
  }
  ReadTag(tag);
  return true;
}

bool XmlCursor::NextChild(std::string_view parent, Tag& child) {
  if (!Next(child) || (!child.opens && child.name != parent)) Fail();
  return child.opens;
}

void XmlCursor::Skip(const Tag& element) {
  Tag tag;
  for (int64_t depth = element.closes ? 0 : 1; depth > 0;) {
    if (!Next(tag)) Fail();
    depth += static_cast<int>(tag.opens) - static_cast<int>(tag.closes);
  }
}

void XmlCursor::AppendReference(Buffer& out) {
  static constexpr auto kNamed = std::to_array<std::pair<std::string_view, char>>(
      {{"amp", '&'}, {"lt", '<'}, {"gt", '>'}, {"quot", '"'}, {"apos", '\''}});
  const size_t end = rest_.find(';');
  if (end == std::string_view::npos) Fail();
  std::string_view name = rest_.substr(1, end - 1);
  rest_.remove_prefix(end + 1);
  for (const auto& [known, character] : kNamed) {
    if (name == known) return out.Append(character);
  }
  if (!name.starts_with('#')) Fail();
  const bool is_hex = name.starts_with("#x");
  name.remove_prefix(is_hex ? 2 : 1);
  uint32_t number = 0;
  const auto parsed = std::from_chars(name.begin(), name.end(), number, is_hex ? 16 : 10);
  const auto character = static_cast<char32_t>(number);
  char* const to = out.Room(4);
  const size_t length = simdutf::convert_utf32_to_utf8(&character, 1, to);
  if (parsed.ec != std::errc() || parsed.ptr != name.end() || length == 0) Fail();
  out.EndAt(to + length);
}

void XmlCursor::AppendText(const Tag& element, Buffer& out) {
  if (element.closes) return;
  while (true) {
    const size_t plain = FindAny(rest_.data(), rest_.size(), '<', '&', '\r');
    out.EndAt(CopyPadded(out.Room(plain), rest_.data(), plain));
    rest_.remove_prefix(plain);
    if (rest_.empty()) Fail();
    if (rest_.front() == '&') {
      AppendReference(out);
    } else if (rest_.front() == '\r') {
      out.Append('\n');
      rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : 1);
    } else if (!StartsAside(rest_)) {
      break;
    } else if (const std::string_view aside = TakeAside(); aside.starts_with(kCdata)) {
      out.Append(
          ReplaceAll(aside.substr(kCdata.size(), aside.size() - kCdata.size() - 3), "\r\n", "\n"));
    }
  }
  Tag end;
  if (NextChild(element.name, end)) Fail();
}

void XmlCursor::AppendString(const Tag& element, Buffer& out) {
  for (Tag child; !element.closes && NextChild(element.name, child);) {
    if (child.name == "t") {
      const size_t begin = out.size();
      AppendText(child, out);
      ResolveEscapes(out, begin);
    } else if (child.name == "r" && element.name != "r") {
      AppendString(child, out);
    } else {
      Skip(child);
    }
  }
}

int EscapedUnit(std::string_view text) {
  if (text.size() < kEscapeLength || !text.starts_with("_x") || text[6] != '_') return -1;
  uint16_t unit = 0;
  return std::from_chars(&text[2], &text[6], unit, 16).ptr == &text[6] ? unit : -1;
}

void ResolveEscapes(Buffer& text, size_t begin) {
  std::string_view rest = text.view().substr(begin);
  rest.remove_prefix(FindAny(rest.data(), rest.size(), '_'));
  char* out = text.data() + (text.size() - rest.size());
  while (!rest.empty()) {
    std::array<char16_t, 2> units{};
    size_t count = 0;
    if (const int first = EscapedUnit(rest); first >= 0) {
      const int second = first >> 10 == 0xD800 >> 10 ? EscapedUnit(rest.substr(kEscapeLength)) : -1;
      units = {static_cast<char16_t>(first), static_cast<char16_t>(second)};
      count = second < 0 ? 1 : 2;
    }
    if (count > 0 && simdutf::validate_utf16(units.data(), count)) {
      out += simdutf::convert_valid_utf16_to_utf8(units.data(), count, out);
      rest.remove_prefix(count * kEscapeLength);
    } else {
      *out++ = rest.front();
      rest.remove_prefix(1);
    }
  }
  text.EndAt(out);
}

}  // namespace wharf::xlsx
