#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

#include "base/byte_scan.h"

namespace wharf::csv {

struct Dialect {
  /// Absent in a file of one column.
  std::optional<char> delimiter;
  std::optional<char> quote = '"';
  char newline = '\n';
  /// Spaces may stand between a delimiter and an opening quote.
  bool padded = false;
  /// Makes the character after it plain text, within quotes and without.
  std::optional<char> escape;
  /// Lines end in CR LF, so an escape before those two covers both, as MySQL writes it.
  bool crlf = false;
};

enum class Fault : uint8_t { kNone, kTextAfterQuote, kUnclosedQuote };

struct Record {
  size_t begin;
  size_t end;   ///< Before its line break.
  size_t next;  ///< After its line break.
  size_t lines;
  Fault fault;
};

/// Cuts text into records and fields. It is the only place that knows CSV's grammar: finding where
/// a block may end, parsing the block and examining a sample all run it, so they cannot disagree.
///
/// A quote counts only at the start of a field. A record with a badly quoted field ends with the
/// line on which that field began, so one stray quote costs one row, not all that follow.
///
/// The visitor has `EndRecord(const Record&)` and, if `kFields`, `Field(begin, end, has_escapes)`.
/// A quoted field is given without its quotes, so the byte at its `end` is a quote.
///
/// `kEscapes` says whether the dialect has an escape, so that others do not pay for it.
template <bool kFields, bool kEscapes, typename Visitor>
class Tokenizer {
 public:
  /// `text` must be padded, and start at a record. Unless it `is_last`, more text may follow.
  Tokenizer(std::string_view text, bool is_last, const Dialect& dialect, Visitor& visitor)
      : data_(text.data()),
        size_(text.size()),
        is_last_(is_last),
        newline_(dialect.newline),
        delimiter_(dialect.delimiter.value_or(newline_)),
        quote_(dialect.quote.value_or(newline_)),
        escape_(dialect.escape.value_or(newline_)),
        crlf_(dialect.crlf),
        padded_(dialect.padded),
        visitor_(visitor) {}

  /// Returns the end of the last whole record.
  [[gnu::always_inline]] size_t Run() {
    for (Seek(0);;) {
      const size_t at = NextMark();
      if (at >= size_) [[unlikely]] {
        if (is_last_ && record_ < size_) EndPlainRecord(size_);
        return std::min(record_, size_);
      }
      if (const char c = data_[at]; c == newline_) {
        EndPlainRecord(at);
      } else if (c == delimiter_) {
        if constexpr (kFields) visitor_.Field(field_, at, FieldHasEscapes());
        field_ = at + 1;
      } else if (kEscapes && c == escape_) {
        lines_ += PassEscape(at);
      } else if (OpensField(at) && !ReadQuoted(at)) {
        return record_;
      }
    }
  }

 private:
  [[gnu::always_inline]] void Seek(size_t at) {
    base_ = at;
    if (at >= size_) {
      marks_ = 1;
    } else if constexpr (kFields) {
      marks_ = Match64(data_ + at, newline_, quote_, delimiter_);
    } else {
      marks_ = Match64(data_ + at, newline_, quote_);
    }
    if (kEscapes && at < size_) marks_ |= Match64(data_ + at, escape_);
  }

  /// Moves past the escape at `at` and what it covers. Returns the line breaks in that.
  size_t PassEscape(size_t at) {
    const std::string_view rest = std::string_view(data_, size_).substr(at + 1);
    escaped_end_ = std::min(at + (crlf_ && rest.starts_with("\r\n") ? 3 : 2), size_);
    Seek(escaped_end_);
    return static_cast<size_t>(data_[escaped_end_ - 1] == newline_);
  }

  [[gnu::always_inline]] bool FieldHasEscapes() const { return kEscapes && escaped_end_ > field_; }
  [[gnu::always_inline]] bool FollowsEscape(size_t at) const {
    return kEscapes && at == escaped_end_;
  }

  /// The next line break, quote or delimiter; at least `size_` when there is none.
  [[gnu::always_inline]] size_t NextMark() {
    while (marks_ == 0) Seek(base_ + 64);
    const size_t at = base_ + std::countr_zero(marks_);
    marks_ &= marks_ - 1;
    return at;
  }

  [[gnu::always_inline]] size_t WithoutReturns(size_t begin, size_t end) const {
    while (end > begin && data_[end - 1] == '\r' && !FollowsEscape(end)) --end;
    return end;
  }

  [[gnu::always_inline]] void EndRecord(size_t line_end, Fault fault) {
    visitor_.EndRecord({record_, WithoutReturns(record_, line_end), std::min(line_end + 1, size_),
                        lines_ + 1, fault});
    record_ = field_ = line_end + 1;
    lines_ = 0;
  }

  [[gnu::always_inline]] void EndPlainRecord(size_t line_end) {
    if constexpr (kFields)
      visitor_.Field(field_, WithoutReturns(field_, line_end), FieldHasEscapes());
    EndRecord(line_end, Fault::kNone);
  }

  [[gnu::always_inline]] bool OpensField(size_t at) const {
    while (padded_ && at > record_ && data_[at - 1] == ' ' && delimiter_ != ' ') --at;
    return at == record_ || (data_[at - 1] == delimiter_ && !FollowsEscape(at));
  }

  /// Reads the field that opens at `open`, and what ends it. False if that needs more text.
  [[gnu::always_inline]] bool ReadQuoted(size_t open) {
    size_t lines = 0;
    bool has_escapes = false;
    size_t close = 0;
    while (true) {
      close = NextMark();
      if (close >= size_) return is_last_ && Abandon(open, Fault::kUnclosedQuote);
      lines += static_cast<size_t>(data_[close] == newline_);
      if (kEscapes && data_[close] == escape_) {
        lines += PassEscape(close);
        has_escapes = true;
      }
      if (data_[close] != quote_) continue;
      if (close + 1 == size_ || data_[close + 1] != quote_) break;
      has_escapes = true;
      NextMark();
    }

    size_t after = close + 1;
    const auto ends_field = [&] {
      return after == size_ || data_[after] == delimiter_ || data_[after] == newline_;
    };
    while (!ends_field() && (data_[after] == ' ' || data_[after] == '\r')) ++after;
    if (!ends_field())
      return Abandon(open, lines > 0 ? Fault::kUnclosedQuote : Fault::kTextAfterQuote);
    if (after == size_ && !is_last_) return false;

    if constexpr (kFields) visitor_.Field(open + 1, close, has_escapes);
    lines_ += lines;
    field_ = after + 1;
    const bool ends_record = after == size_ || data_[after] == newline_;
    if (ends_record) EndRecord(after, Fault::kNone);
    if (after < size_ && (kFields || ends_record)) NextMark();
    return true;
  }

  [[gnu::always_inline]] bool Abandon(size_t open, Fault fault) {
    const size_t line_end = std::min(std::string_view(data_, size_).find(newline_, open), size_);
    if (line_end == size_ && !is_last_) return false;
    escaped_end_ = 0;
    EndRecord(line_end, fault);
    Seek(record_);
    return true;
  }

  const char* const data_;
  const size_t size_;
  const bool is_last_;
  const char newline_;
  const char delimiter_;
  const char quote_;
  const char escape_;
  const bool crlf_;
  const bool padded_;
  Visitor& visitor_;

  size_t base_ = 0;
  uint64_t marks_ = 0;  ///< A bit for each unvisited mark in the 64 bytes from `base_`.
  size_t record_ = 0;
  size_t field_ = 0;
  size_t lines_ = 0;        ///< Line breaks inside the record so far.
  size_t escaped_end_ = 0;  ///< After the last character that an escape covered.
};

/// Runs the tokenizer that suits the dialect.
template <bool kFields, typename Visitor>
[[gnu::always_inline]] inline size_t Tokenize(std::string_view text, bool is_last,
                                              const Dialect& dialect, Visitor& visitor) {
  if (dialect.escape)
    return Tokenizer<kFields, true, Visitor>(text, is_last, dialect, visitor).Run();
  return Tokenizer<kFields, false, Visitor>(text, is_last, dialect, visitor).Run();
}

/// Whether a field that has escapes is \N.
inline bool IsEscapedNull(std::string_view content, bool is_quoted) {
  return !is_quoted && content.size() == 2 && content[1] == 'N';
}

/// Copies the content of a field with its escapes resolved as MySQL does, and if it `is_quoted`
/// with each doubled quote as one. Returns the copy's end. The content is padded, and `out` may be
/// it.
inline char* Unescape(std::string_view content, bool is_quoted, const Dialect& dialect, char* out) {
  const char quote = dialect.quote.value_or('\0');
  const std::optional<char> escape = dialect.escape;
  for (size_t i = 0; i < content.size(); ++i) {
    const size_t plain = FindAny(&content[i], content.size() - i, quote, escape.value_or(quote));
    out = static_cast<char*>(std::memmove(out, &content[i], plain)) + plain;
    i += plain;
    if (i == content.size()) break;
    char c = content[i];
    if (c == escape && i + 1 < content.size()) {
      c = content[++i];
      const size_t letter = std::string_view("0bnrtZ").find(c);
      if (letter != std::string_view::npos) c = "\0\b\n\r\t\x1A"[letter];
    } else if (c == quote && is_quoted) {
      ++i;
    }
    *out++ = c;
  }
  return out;
}

}  // namespace wharf::csv
