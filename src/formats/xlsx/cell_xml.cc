#include "formats/xlsx/cell_xml.h"

#include <fmt/format.h>
#include <simdutf.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/strings.h"
#include "formats/xlsx/dates.h"
#include "formats/xlsx/sheet_limits.h"
#include "formats/xlsx/xml_cursor.h"
#include "types/calendar.h"
#include "types/kernel.h"
#include "types/render.h"

namespace wharf::xlsx {
namespace {

constexpr Problem kTooLongForCell{"is longer than the 32,767 characters that a cell holds",
                                  "leave the column out, or write another format"};
constexpr size_t kMostDigits = 15;

/// Those for milliseconds follow their plain ones. Numbers with 1 to `kMostDigits` places come
/// last.
enum Style : uint8_t { kPlain = 0, kHeader = 1, kDay = 2, kDayAndTime = 3, kTime = 5, kWhole = 7 };

constexpr auto kFormatCodes = std::to_array<std::string_view>(
    {"General", "General", R"(yyyy\-mm\-dd)", R"(yyyy\-mm\-dd\ hh:mm:ss)",
     R"(yyyy\-mm\-dd\ hh:mm:ss.000)", "hh:mm:ss", "hh:mm:ss.000", "0"});

void Open(int style, Buffer& out) {
  if (style == kPlain) return out.Append("<c");
  out.Append("<c s=\"");
  out.Append(fmt::format_int(style).c_str());
  out.Append('"');
}

void AppendNumber(std::string_view digits, int style, Buffer& out) {
  Open(style, out);
  out.Append("><v>");
  out.Append(digits);
  out.Append("</v></c");
}

/// Bytes that may need a spelling of their own. 0xEF begins U+FFFE and U+FFFF, which XML bars.
constexpr auto kSpecial = [] {
  std::array<bool, 256> special{};
  std::fill_n(special.begin(), ' ', true);
  for (const unsigned char c : {'&', '<', '>', '_', '\xEF'}) special[c] = true;
  special['\t'] = special['\n'] = false;
  return special;
}();

/// Spells what `text` starts with, and returns its length.
size_t AppendSpecial(std::string_view text, Buffer& out) {
  const char c = text.front();
  if (text.starts_with("\uFFFE") || text.starts_with("\uFFFF")) {
    out.Append(text.starts_with("\uFFFE") ? "_xFFFE_" : "_xFFFF_");
    return 3;
  }
  // What follows may yet become the underscore that completes an escape.
  const bool seems_escape = c == '_' && text.size() > 6 &&
                            kSpecial[static_cast<uint8_t>(text[6])] &&
                            EscapedUnit(std::string(text.substr(0, 6)) + '_') >= 0;
  if (c == '&' || c == '<' || c == '>' || c == '\r') {
    out.Append(c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '>' ? "&gt;" : "&#13;");
  } else if (seems_escape || static_cast<uint8_t>(c) < ' ') {
    out.Append(fmt::format("_x{:04X}_", static_cast<int>(c)));
  } else {
    out.Append(c);
  }
  return 1;
}

/// An inline string is never taken for a formula or a number.
void AppendText(std::string_view text, int style, Buffer& out) {
  const auto is_space = [](uint8_t c) { return c <= ' '; };
  Open(style, out);
  out.Append(" t=\"inlineStr\"><is><t");
  if (!text.empty() && (is_space(text.front()) || is_space(text.back())))
    out.Append(" xml:space=\"preserve\"");
  out.Append('>');
  while (true) {
    const size_t plain =
        std::ranges::find_if(text, [](uint8_t c) { return kSpecial[c]; }) - text.begin();
    out.EndAt(CopyPadded(out.Room(plain), text.data(), plain));
    if (plain == text.size()) break;
    text.remove_prefix(plain + AppendSpecial(text.substr(plain), out));
  }
  out.Append("</t></is></c");
}

/// Whether a spreadsheet keeps every digit of an integer or decimal.
bool FitsNumberCell(std::string_view number) {
  if (!IsDigit(number.back())) return false;
  if (number.size() <= kMostDigits) return true;
  // Near 300 zeros after the point, floats run out.
  if (number.size() > 290) return false;
  if (number.contains('.')) number = number.substr(0, number.find_last_not_of('0') + 1);
  number.remove_prefix(std::min(number.find_first_of("123456789"), number.size()));
  return number.size() - static_cast<size_t>(number.contains('.')) <= kMostDigits;
}

/// The general format hides zeros at the end, and gives twelve digits an exponent.
int StyleOfDigits(std::string_view number) {
  const size_t point = number.find('.');
  if (point == std::string_view::npos) return number.size() > 11 ? kWhole : kPlain;
  const size_t places = number.size() - point - 1;
  return places <= kMostDigits ? kWhole + static_cast<int>(places) : kPlain;
}

/// False if no cell holds it exactly.
bool AppendMoment(Moment moment, int style, Buffer& out) {
  const int64_t seconds = moment.seconds + (style == kTime ? 0 : kSerialOf1970 * kSecondsPerDay);
  const bool is_in_range =
      style == kTime ? seconds < kSecondsPerDay : seconds >= kFirstSureSerial * kSecondsPerDay;
  if (!is_in_range || moment.nanos % 1'000'000 != 0) return false;
  const int64_t millis = seconds * 1000 + moment.nanos / 1'000'000;
  const double serial = static_cast<double>(millis) / (kSecondsPerDay * 1000);
  std::array<char, 48> digits;
  const char* const end =
      std::to_chars(digits.begin(), digits.end(), serial, std::chars_format::fixed).ptr;
  AppendNumber({digits.data(), end}, style + static_cast<int>(moment.nanos != 0), out);
  return true;
}

/// Each value as `append(row, text, out)` writes it, or where that declines as its standard text.
template <typename Append>
Column OwnCellsOrText(const Column& column, int text_style, Append append) {
  const Column texts = Render(column);
  Findings none;
  return MapText(texts, texts.type, none, [&](size_t row, Buffer& out) {
    if (!append(row, texts.Text(row), out)) AppendText(texts.Text(row), text_style, out);
    return nullptr;
  });
}

constexpr auto kOnlyText = [](size_t, std::string_view, Buffer&) { return false; };

}  // namespace

Column CellXml(const Column& column) {
  const auto cells = [&](auto append) { return OwnCellsOrText(column, kPlain, append); };
  switch (column.type.kind) {
    case Kind::kBoolean:
      return cells([&](size_t row, std::string_view, Buffer& out) {
        out.Append(column.Values<uint8_t>()[row] != 0 ? R"(<c t="b"><v>1</v></c)"
                                                      : R"(<c t="b"><v>0</v></c)");
        return true;
      });
    case Kind::kInteger:
    case Kind::kDecimal:
    case Kind::kBigDecimal:
      return cells([](size_t, std::string_view text, Buffer& out) {
        const bool fits = FitsNumberCell(text);
        if (fits) AppendNumber(text, StyleOfDigits(text), out);
        return fits;
      });
    case Kind::kFloat:
      return cells([&](size_t row, std::string_view text, Buffer& out) {
        const double value = column.Values<double>()[row];
        if (value != 0 && !std::isnormal(value)) return false;
        // A cell is a double, in which the short spelling of a large float32 is another integer.
        const bool needs_all_digits = column.type.bits == 32 && std::abs(value) >= 1e7;
        AppendNumber(needs_all_digits ? std::string_view(fmt::to_string(value)) : text, kPlain,
                     out);
        return true;
      });
    case Kind::kDate:
      return cells([&](size_t row, std::string_view, Buffer& out) {
        return AppendMoment({column.Values<int32_t>()[row] * kSecondsPerDay, 0}, kDay, out);
      });
    case Kind::kTime:
    case Kind::kTimestamp:
      return cells([&](size_t row, std::string_view, Buffer& out) {
        const int style = column.type.kind == Kind::kTime ? kTime : kDayAndTime;
        return AppendMoment(column.Values<Moment>()[row], style, out);
      });
    default:
      return cells(kOnlyText);
  }
}

Column HeaderXml(const Column& names) { return OwnCellsOrText(names, kHeader, kOnlyText); }

std::string StylesXml() {
  constexpr size_t kFirstOwnFormat = 164;
  constexpr size_t kStyles = kWhole + kMostDigits + 1;
  std::string formats;
  std::string styles;
  for (size_t style = 0; style < kStyles; ++style) {
    const size_t id = style < kDay ? 0 : kFirstOwnFormat + style;
    const std::string code = style <= kWhole ? std::string(kFormatCodes[style])
                                             : "0." + std::string(style - kWhole, '0');
    if (id != 0) formats += fmt::format(R"(<numFmt numFmtId="{}" formatCode="{}"/>)", id, code);
    styles += fmt::format(R"(<xf numFmtId="{}" fontId="{:d}" fillId="0" borderId="0" xfId="0" )"
                          R"(applyNumberFormat="1" applyFont="1"/>)",
                          id, style == kHeader);
  }
  return fmt::format(
      R"(<numFmts count="{0}">{1}</numFmts><fonts count="2"><font>{2}</font><font><b/>{2}</font></fonts>)"
      R"(<fills count="2"><fill><patternFill patternType="none"/></fill>)"
      R"(<fill><patternFill patternType="gray125"/></fill></fills>)"
      R"(<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>)"
      R"(<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>)"
      R"(<cellXfs count="{3}">{4}</cellXfs>)"
      R"(<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>)",
      kStyles - kDay, formats, R"(<sz val="11"/><name val="Calibri"/>)", kStyles, styles);
}

void CheckCellLength(const Column& column, Findings& findings) {
  if (!column.type.IsStoredAsText()) return;
  const Column texts = Render(column);
  CheckEach(texts, findings, [&](size_t row) {
    const std::string_view text = texts.Text(row);
    const bool fits = text.size() <= kLongestText ||
                      simdutf::utf16_length_from_utf8(text.data(), text.size()) <= kLongestText;
    return fits ? nullptr : &kTooLongForCell;
  });
}

}  // namespace wharf::xlsx
