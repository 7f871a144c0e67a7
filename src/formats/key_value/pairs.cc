#include "formats/key_value/pairs.h"

#include <algorithm>
#include <ranges>

#include "base/strings.h"
#include "types/json_cursor.h"

namespace wharf::key_value {
namespace {

/// Appends the escape that `text` starts with, as JSON or Go spells it, and returns its length. Any
/// other backslash stands for itself, as in a Windows path.
size_t AppendEscape(std::string_view text, char quote, Buffer& out) {
  constexpr std::string_view kLetters = "\\nrt";
  if (text.size() >= 2 && (text[1] == quote || kLetters.contains(text[1]))) {
    out.Append(text[1] == quote ? quote : "\\\n\r\t"[kLetters.find(text[1])]);
    return 2;
  }
  for (const size_t length : {6, 12}) {
    if (!text.starts_with("\\u")) break;
    Buffer string;
    string.Append(Enclose(text.substr(0, length), '"'));
    JsonCursor cursor(0);
    cursor.Start(string.view());
    JsonToken token;
    if (!cursor.ReadValue(token) || !cursor.AtEnd() || cursor.oddities().has_half_character)
      continue;
    AppendUnescaped(token.text, out);
    return token.text.size();
  }
  out.Append('\\');
  return 1;
}

/// Whether a value that has no quotes looks as if the line were cut at the wrong places.
using Suspicion = bool (*)(std::string_view value, char separator);

/// Base64 ends in equals signs.
bool HoldsPair(std::string_view value, char separator) {
  return value.substr(0, value.find_last_not_of(separator) + 1).contains(separator);
}

bool EndsInDelimiter(std::string_view value, char /*separator*/) {
  return value.ends_with(',') || value.ends_with(';') || value.ends_with('|');
}

bool PartsIntoPairs(PairReader& reader, std::string_view line, Suspicion is_suspect) {
  size_t pairs = 0;
  reader.Start(line);
  while (const std::optional<PairReader::Pair> pair = reader.Next()) {
    if (!pair->is_quoted && is_suspect(pair->value, reader.separator())) return false;
    ++pairs;
  }
  return pairs > 1 && reader.fault() == PairReader::Fault::kNone;
}

/// The first of the `choices` that parts the most lines; nothing if none parts any.
std::optional<char> BestDelimiter(std::string_view choices, Suspicion is_suspect,
                                  std::string_view sample, const ReadOptions& options) {
  constexpr int kLines = 100;
  std::optional<char> best;
  size_t most_lines = 0;
  for (const char delimiter : choices) {
    if (delimiter == options.key_separator) continue;
    PairReader reader(delimiter, options);
    size_t lines = 0;
    for (const auto piece : sample | std::views::split('\n') | std::views::take(kLines)) {
      const std::string_view line(piece);
      lines += PartsIntoPairs(reader, line.substr(0, line.find('\r')), is_suspect) ? 1 : 0;
    }
    if (lines > most_lines) best = delimiter;
    most_lines = std::max(most_lines, lines);
  }
  return best;
}

}  // namespace

void PairReader::SkipPadding() {
  while (!rest_.empty() && IsBlank(rest_.front()) && !IsDelimiter(rest_.front()))
    rest_.remove_prefix(1);
}

std::string_view PairReader::ReadQuoted(Buffer& unescaped) {
  const char quote = rest_.front();
  rest_.remove_prefix(1);
  unescaped.Resize(0);
  while (true) {
    const size_t plain = FindAny(rest_.data(), rest_.size(), quote, '\\');
    unescaped.Append(rest_.substr(0, plain));
    rest_.remove_prefix(plain);
    if (rest_.empty()) {
      fault_ = Fault::kUnclosedQuote;
      return {};
    }
    if (rest_.front() == '\\') {
      rest_.remove_prefix(AppendEscape(rest_, quote, unescaped));
      continue;
    }
    rest_.remove_prefix(1);
    if (!rest_.starts_with(quote)) break;
    unescaped.Append(quote);
    rest_.remove_prefix(1);
  }
  SkipPadding();
  return unescaped.view();
}

std::string_view PairReader::ReadWord(char end, Buffer& unescaped) {
  if (!rest_.empty() && rest_.front() == quote_) return ReadQuoted(unescaped);
  const std::string_view word = rest_.substr(
      0, FindAny(rest_.data(), rest_.size(), end, delimiter_, delimiter_ == ' ' ? '\t' : end));
  rest_.remove_prefix(word.size());
  return Trim(word);
}

std::optional<PairReader::Pair> PairReader::Next() {
  while (!rest_.empty() && (IsDelimiter(rest_.front()) || IsBlank(rest_.front())))
    rest_.remove_prefix(1);
  if (rest_.empty()) return std::nullopt;
  key_ = ReadWord(separator_, key_bytes_);
  if (fault_ == Fault::kNone && !rest_.starts_with(separator_)) fault_ = Fault::kNoSeparator;
  if (fault_ != Fault::kNone) return std::nullopt;
  rest_.remove_prefix(1);
  SkipPadding();
  Pair pair = {.key = key_, .is_quoted = !rest_.empty() && rest_.front() == quote_};
  pair.value = ReadWord(delimiter_, value_bytes_);
  if (!rest_.empty() && !IsDelimiter(rest_.front())) fault_ = Fault::kTextAfterQuote;
  return fault_ == Fault::kNone ? std::optional(pair) : std::nullopt;
}

char FindDelimiter(std::string_view sample, const ReadOptions& options) {
  // "a=1, b=2" parts at its spaces too, so of two that do equally well a space is the last choice.
  if (const auto clean = BestDelimiter("\t,;|& ", HoldsPair, sample, options)) return *clean;
  // Each line has a value such as a URL, whose own pairs are parted by anything but spaces.
  return BestDelimiter(" \t,;|", EndsInDelimiter, sample, options).value_or(' ');
}

}  // namespace wharf::key_value
