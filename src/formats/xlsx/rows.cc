#include "formats/xlsx/rows.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <ranges>

#include "base/units.h"
#include "formats/xlsx/sheet_limits.h"
#include "types/number_text.h"

namespace wharf::xlsx {
namespace {

using enum Cell::Holds;

uint64_t ReadCount(std::string_view digits, const XmlCursor& xml) {
  digits = Trim(digits);
  uint32_t count = 0;
  const auto parsed = std::from_chars(digits.begin(), digits.end(), count);
  if (parsed.ec != std::errc() || parsed.ptr != digits.end())
    xml.Fail(Quoted(digits) + " stands where a count belongs");
  return count;
}

/// The column of a reference such as "B7".
size_t ColumnOf(std::string_view reference) {
  size_t number = 0;
  for (const char c : reference.substr(0, 4)) {
    if (!IsLetter(c)) break;
    number = number * 26 + (LowerAscii(c) - 'a' + 1);
  }
  return number - 1;
}

/// Whether the digits are the number's shortest, as far as a glance tells. Excel writes 0.1 with
/// seventeen, and a writer that gives an integer more than a float holds means them all.
bool IsAsTyped(std::string_view number) {
  const std::string_view digits = number.substr(number.starts_with('-') ? 1 : 0);
  if (digits.size() > 1 && digits[0] == '0' && digits[1] != '.') return false;
  if (digits.size() > 16) return std::ranges::all_of(digits, IsDigit);
  return PlainNumber().Parse(number, '.');
}

}  // namespace

std::optional<RowBlock> RowBlocks::Next() {
  std::optional<XmlBlock> block = blocks_.Next();
  if (!block) return std::nullopt;
  const uint64_t row_before = last_row_;
  // A row without a number follows the one before it.
  uint64_t unnumbered = 0;
  for (const uint32_t start : std::views::reverse(block->starts)) {
    XmlCursor xml(block->text.view().substr(start), part_);
    if (Tag row; xml.Next(row) && !row.r.empty()) {
      last_row_ = ReadCount(row.r, xml);
      break;
    }
    ++unnumbered;
  }
  last_row_ += unnumbered;
  return RowBlock{std::move(block->text), row_before, block->starts.size()};
}

bool RowCursor::Next(Row& row, Buffer& text) {
  Tag tag;
  do {
    // Other things are called rows below the cells.
    if (!xml_.Next(tag) || (tag.name == "sheetData" && tag.closes)) {
      if (block_.rows != 0) xml_.Fail();
      return false;
    }
  } while (tag.name != "row" || !tag.opens);
  row.is_numbered = !tag.r.empty();
  row.number = row.is_numbered ? ReadCount(tag.r, xml_) : block_.row_before + 1;
  const bool leaps_past_end = row.number > std::max<uint64_t>(kMostRows, block_.row_before + 1);
  if (row.number <= block_.row_before || leaps_past_end || block_.rows-- == 0)
    xml_.Fail(fmt::format("row {} is out of place", row.number));
  block_.row_before = row.number;

  row.cells.clear();
  row.width = 0;
  for (Tag cell; !tag.closes && xml_.NextChild("row", cell);) {
    if (cell.name != "c") {
      xml_.Skip(cell);
      continue;
    }
    const size_t column = cell.r.empty() ? row.width : ColumnOf(cell.r);
    if (column < row.width || column >= kMaxColumns)
      xml_.Fail(fmt::format("a cell of row {} is out of place", row.number));
    row.width = column + 1;
    const uint32_t begin = text.size();
    const std::optional<Cell::Holds> holds = ReadCell(cell, text);
    if (!holds) continue;
    if (text.size() > 4 * kMaxFieldBytes) {
      throw Error(Code::kLimit, "the row is longer than the limit of 1 GiB")
          .At({sheet_.part.name, row.number, false});
    }
    row.cells.push_back({row.width - 1, begin, static_cast<uint32_t>(text.size()), *holds});
    text.Append(' ');
  }
  return true;
}

std::optional<Cell::Holds> RowCursor::ReadCell(const Tag& cell, Buffer& text) {
  const size_t begin = text.size();
  bool has_value = false;
  bool has_formula = false;
  for (Tag child; !cell.closes && xml_.NextChild("c", child);) {
    has_formula |= child.name == "f";
    if (child.name != "v" && child.name != "is") {
      xml_.Skip(child);
      continue;
    }
    has_value = true;
    child.name == "v" ? xml_.AppendText(child, text) : xml_.AppendString(child, text);
  }
  const std::string_view value = text.view().substr(begin);
  const std::string_view type = cell.t;
  if (has_value && type == "inlineStr") return kText;
  if (has_value && type == "str") {
    ResolveEscapes(text, begin);
    return kText;
  }
  if (value.empty()) return has_formula ? std::optional(kUnsavedFormula) : std::nullopt;
  if (type.empty() || type == "n") return ReadNumber(cell.s, begin, text);
  if (type == "e") return kError;
  if (type == "d") return kDate;

  std::optional<std::string_view> meant;
  if (type == "s") meant = sheet_.strings.Find(ReadCount(value, xml_));
  if (type == "b" && (value == "1" || value == "true")) meant = "true";
  if (type == "b" && (value == "0" || value == "false")) meant = "false";
  if (!meant) xml_.Fail(fmt::format("no cell of type {} can hold {}", Quoted(type), Quoted(value)));
  text.Resize(begin);
  text.Append(*meant);
  return type == "s" ? kText : kLiteral;
}

Cell::Holds RowCursor::ReadNumber(std::string_view style, size_t begin, Buffer& text) const {
  const uint64_t index = style.empty() ? 0 : ReadCount(style, xml_);
  const Shown shown = index < sheet_.styles.size() ? sheet_.styles[index] : Shown::kNumber;
  std::string_view digits = text.view().substr(begin);
  if (shown == Shown::kNumber && IsAsTyped(digits)) return kLiteral;

  digits = Trim(digits);
  double number = 0;
  const auto parsed = fast_float::from_chars(digits.begin(), digits.end(), number);
  if (parsed.ec != std::errc() || parsed.ptr != digits.end())
    xml_.Fail(Quoted(digits) + " stands where a number belongs");
  if (!std::isfinite(number)) return kError;
  text.Resize(begin);
  if (shown != Shown::kNumber && AppendSerial(number, shown, sheet_.from_1904, text)) return kDate;
  const double size = std::abs(number);
  const bool is_moderate = size == 0 || (size >= 1e-7 && size < 1e15);
  char* const to = text.Room(32);
  text.EndAt(std::to_chars(to, to + 32, number,
                           is_moderate ? std::chars_format::fixed : std::chars_format::scientific)
                 .ptr);
  return shown == Shown::kNumber ? kLiteral : kNoSuchDay;
}

std::string ColumnLetters(uint32_t column) {
  return (column < 26 ? "" : ColumnLetters(column / 26 - 1)) + static_cast<char>('A' + column % 26);
}

}  // namespace wharf::xlsx
