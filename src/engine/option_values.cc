#include "engine/option_values.h"

#include <charconv>

namespace wharf {
namespace {

/// Whether a `<` after `text` starts the members of a nested type.
bool NamesNestedType(std::string_view text) {
  const std::string lower = LowerAscii(Trim(text.substr(text.find_last_of("=:<,") + 1)));
  return lower == "list" || lower == "array" || lower == "map" || lower == "struct";
}

/// Splits at each `separator` outside parentheses, nested types and names that start with a quote.
std::vector<std::string> SplitOutsideQuotes(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  bool quoted = false;
  int depth = 0;
  int type_depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const bool starts_name =
        Trim(parts.back()).empty() || parts.back().ends_with('=') || type_depth > 0;
    if (c == '"' && (quoted || starts_name || text[i - 1] == '"')) quoted = !quoted;
    if (!quoted && c == '(' && text.find(')', i) != std::string_view::npos) ++depth;
    if (!quoted && c == ')' && depth > 0) --depth;
    if (!quoted && c == '<' && NamesNestedType(parts.back())) ++type_depth;
    if (!quoted && c == '>' && type_depth > 0) --type_depth;
    if (c == separator && !quoted && depth == 0 && type_depth == 0) {
      parts.emplace_back();
    } else {
      parts.back() += c;
    }
  }
  return parts;
}

std::string Unquote(std::string_view name) {
  name = Trim(name);
  if (name.size() < 2 || !name.starts_with('"') || !name.ends_with('"')) return std::string(name);
  return ReplaceAll(name.substr(1, name.size() - 2), "\"\"", "\"");
}

}  // namespace

bool ParseValue(const std::string& text, bool& out) {
  out = text == "true";
  return out || text == "false";
}

bool ParseValue(const std::string& text, std::string& out) {
  out = text;
  return !text.empty();
}

bool ParseValue(const std::string& text, std::optional<std::string>& out) {
  out = text;
  return true;
}

bool ParseValue(const std::string& text, std::vector<std::string>& out) {
  out.push_back(text);
  return true;
}

bool ParseValue(const std::string& text, std::optional<uint64_t>& out) {
  out = ParseCount(text);
  return out.has_value();
}

bool ParseValue(const std::string& text, std::chrono::milliseconds& out) {
  const auto duration = ParseDuration(text);
  // Databases count a timeout in 32 bits of milliseconds, and take 0 for no limit.
  if (duration)
    out = std::chrono::milliseconds(std::clamp<int64_t>(duration->count(), 1, INT32_MAX));
  return duration.has_value();
}

bool ParseValue(const std::string& text, std::optional<RowLimit>& out) {
  RowLimit& limit = out.emplace();
  limit.is_percentage = text.ends_with('%');
  const char* const end = text.data() + text.size() - (limit.is_percentage ? 1 : 0);
  const auto [rest, error] = std::from_chars(text.data(), end, limit.amount);
  if (error != std::errc() || rest != end) return false;
  return limit.is_percentage ? limit.amount >= 0 && limit.amount <= 100
                             : ParseCount(text).has_value();
}

bool ParseValue(const std::string& text, std::optional<char>& out) {
  int code = text.size() == 1 ? static_cast<unsigned char>(text[0]) : 0;
  if (text == "tab" || text == "\\t") {
    code = '\t';
  } else if (text == "space") {
    code = ' ';
  } else if (text.size() == 4 && text.starts_with('\\')) {
    const bool hex = text[1] == 'x';
    const char* const end = text.data() + text.size();
    if (std::from_chars(&text[hex ? 2 : 1], end, code, hex ? 16 : 8).ptr != end) return false;
  }
  out = static_cast<char>(code);
  return code > 0 && code < 128 && code != '\n' && code != '\r';
}

bool ParseValue(const std::string& text, std::vector<ColumnSetting>& out) {
  for (const std::string& setting : SplitOutsideQuotes(text, ',')) {
    const std::vector<std::string> sides = SplitOutsideQuotes(setting, '=');
    if (sides.size() != 2) return false;
    out.push_back({Unquote(sides[0]), Unquote(sides[1])});
    if (out.back().column.empty() || out.back().value.empty()) return false;
  }
  return true;
}

bool ParsePartition(const std::string& text, std::vector<ColumnSetting>& out) {
  for (const std::string& folder : Split(text, '/')) {
    if (folder.empty()) continue;
    const size_t equals = folder.find('=');
    if (equals == 0 || equals == std::string::npos) return false;
    out.push_back(
        {PercentDecode(folder.substr(0, equals)), PercentDecode(folder.substr(equals + 1))});
  }
  return !out.empty();
}

bool ParseNames(const std::string& text, std::vector<std::string>& out) {
  for (const std::string& name : SplitOutsideQuotes(text, ',')) {
    if (out.emplace_back(Unquote(name)).empty()) return false;
  }
  return true;
}

}  // namespace wharf
