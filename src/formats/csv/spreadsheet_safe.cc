#include "formats/csv/spreadsheet_safe.h"

#include <algorithm>
#include <array>

#include "types/kernel.h"
#include "types/number_text.h"

namespace wharf {
namespace {

/// Spreadsheets in East Asian locales take the full-width signs too.
constexpr auto kStarts =
    std::to_array<std::string_view>({"=", "+", "-", "@", "\t", "\r", "\n", "＝", "＋", "－", "＠"});

bool CouldRun(std::string_view text, Number& number) {
  // Some imports drop leading spaces.
  while (text.starts_with(' ')) text.remove_prefix(1);
  if (text.empty() || IsLetter(text.front()) || IsDigit(text.front())) return false;
  const auto starts = [&](std::string_view start) { return text.starts_with(start); };
  if (std::ranges::none_of(kStarts, starts)) return false;
  return (!starts("-") && !starts("+")) || !number.Parse(text, {}) || !number.IsFinite();
}

}  // namespace

Column DisarmFormulas(const Column& text) {
  Findings none;
  Number number;
  return MapText(text, text.type, none, [&](size_t row, Buffer& out) {
    if (CouldRun(text.Text(row), number)) out.Append('\'');
    out.Append(text.Text(row));
    return nullptr;
  });
}

}  // namespace wharf
