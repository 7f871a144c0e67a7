#include "base/terminal_text.h"

#include <fmt/format.h>
#include <simdutf.h>

#include <algorithm>

namespace wharf {
namespace {

/// The columns that a text takes on a terminal, up to `most`.
size_t DisplayWidth(const std::string& text, size_t most) {
  return most - (fmt::format("{:{}}", text, most).size() - text.size());
}

}  // namespace

std::string Printable(std::string_view text) {
  const bool is_utf8 = simdutf::validate_utf8(text.data(), text.size());
  std::string printable;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const bool is_high_control =
        byte == 0xC2 && i + 1 < text.size() && static_cast<unsigned char>(text[i + 1]) < 0xA0;
    if (is_high_control) {
      printable += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[++i]));
    } else if (byte < ' ' || byte == 0x7F || (byte > 0x7F && !is_utf8)) {
      printable += byte == '\n' ? "\\n" : byte == '\t' ? "\\t" : fmt::format("\\x{:02x}", byte);
    } else {
      printable += text[i];
    }
  }
  return printable;
}

std::string Aligned(Lines lines, size_t widest) {
  std::vector<size_t> widths(lines.front().size());
  for (auto& line : lines) {
    for (size_t i = 0; i < line.size(); ++i) {
      line[i] = Printable(line[i]);
      if (DisplayWidth(line[i], widest + 1) > widest)
        line[i] = fmt::format("{:.{}}...", line[i], widest - 3);
      widths[i] = std::max(widths[i], DisplayWidth(line[i], widest));
    }
  }
  std::string text;
  for (const auto& line : lines) {
    for (size_t i = 0; i < line.size(); ++i) text += fmt::format("  {:{}}", line[i], widths[i]);
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace wharf
