#include "connectors/mysql/option_file.h"

#include "base/strings.h"

namespace wharf::mysql {
namespace {

std::string_view WithoutComment(std::string_view line) {
  char quote = 0;
  for (size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (quote != 0 && c == '\\') {
      ++i;
    } else if (c == quote) {
      quote = 0;
    } else if (quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    } else if (quote == 0 && c == '#') {
      return line.substr(0, i);
    }
  }
  return line;
}

std::string Unquote(std::string_view text) {
  constexpr std::string_view kEscapes = "btnrs\\\"'";
  constexpr std::string_view kMeanings = "\b\t\n\r \\\"'";
  if (text.size() >= 2 && (text.front() == '"' || text.front() == '\'') &&
      text.back() == text.front())
    text = text.substr(1, text.size() - 2);
  std::string value;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool escapes = text[i] == '\\' && i + 1 < text.size() && kEscapes.contains(text[i + 1]);
    value += escapes ? kMeanings[kEscapes.find(text[++i])] : text[i];
  }
  return value;
}

}  // namespace

std::string OptionName(std::string_view given) {
  return ReplaceAll(LowerAscii(Trim(given)), "_", "-");
}

std::map<std::string, std::string> ParseOptionFile(std::string_view text) {
  std::map<std::string, std::string> options;
  bool is_ours = false;
  for (const std::string& whole_line : Split(ReplaceAll(text, "\r\n", "\n"), '\n')) {
    const std::string_view line = Trim(WithoutComment(whole_line));
    if (line.starts_with('[')) {
      is_ours = LowerAscii(line) == "[client]" || LowerAscii(line) == "[wharf]";
    } else if (is_ours && !line.empty() && !line.starts_with(';')) {
      const size_t equals = line.find('=');
      options[OptionName(line.substr(0, equals))] =
          equals == std::string_view::npos ? "" : Unquote(Trim(line.substr(equals + 1)));
    }
  }
  return options;
}

}  // namespace wharf::mysql
