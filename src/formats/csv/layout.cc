#include "formats/csv/layout.h"

#include <algorithm>
#include <span>
#include <tuple>

#include "base/strings.h"
#include "base/units.h"
#include "formats/csv/sample.h"
#include "formats/text/text_stream.h"
#include "types/names.h"

namespace wharf::csv {
namespace {

constexpr size_t kFirstSampleBytes = 16 * kKiB;
constexpr size_t kLargestSampleBytes = 4 * kMiB;

/// A carriage return alone ends lines only in a file where no line feed does.
void FindNewline(std::string_view text, Dialect& dialect) {
  bool quoted = false;
  bool saw_return = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == dialect.escape) ++i;
    if (c == dialect.quote) quoted = !quoted;
    if (!quoted && c == '\n') {
      dialect.crlf = saw_return;
      return;
    }
    saw_return |= !quoted && c == '\r';
  }
  if (saw_return) dialect.newline = '\r';
}

/// Finds the layout of `text`, which is the start of a file or, if `is_last`, all of it.
class LayoutFinder {
 public:
  LayoutFinder(std::string_view text, bool is_last, const std::string& name,
               const ReadOptions& options, const Dialect& dialect)
      : text_(text), is_last_(is_last), name_(name), options_(options) {
    layout_.dialect = dialect;
    FindNewline(text, layout_.dialect);
    layout_.footer_lines = options.skip_footer.value_or(0);
    if (is_last) layout_.text_bytes = text.size();
    for (uint64_t line = 0; line < options.skip_lines.value_or(0) && !Rest().empty(); ++line)
      SkipLine();
    const size_t rest = WithoutFooter(Rest(), layout_.footer_lines, layout_.dialect.newline).size();
    if (is_last && rest == 0 && !Rest().empty() && !options.no_header) {
      throw Error(Code::kInvalidData, "has no lines above those that --skip-footer leaves out")
          .At({name});
    }
    text_ = text.substr(0, layout_.data_offset + rest);
  }

  std::optional<Layout> FindVerbatim() {
    const Sample sample(Rest(), is_last_, layout_.dialect, true);
    if (sample.records.empty()) return is_last_ ? std::optional(layout_) : std::nullopt;
    const auto first = std::ranges::find_if(
        sample.records, [](const SampleRecord& row) { return row.extent.end > row.extent.begin; });
    FieldType type = FieldType::Of(Kind::kUntyped);
    type.empty_is_missing = true;
    layout_.schema.resize(first == sample.records.end() ? 1 : first->cells.size(), {"", type});
    MakeNamesUnique(layout_.schema, name_);
    layout_.verbatim = true;
    return std::move(layout_);
  }

  /// Nothing if the text is too short to tell. With `settle`, one record is enough.
  std::optional<Layout> Find(char usual_delimiter, bool settle) {
    ReadSeparatorLine();
    const Sample sample = ChooseDelimiter(usual_delimiter);
    if (!is_last_ && sample.records.size() < (settle ? 1 : 24)) return std::nullopt;
    layout_.dialect = sample.dialect;
    if (!sample.records.empty()) Describe(sample);
    return std::move(layout_);
  }

 private:
  std::string_view Rest() const { return text_.substr(layout_.data_offset); }

  void SkipLine() {
    layout_.data_offset += std::min(Rest().find(layout_.dialect.newline), Rest().size() - 1) + 1;
    ++layout_.data_line;
  }

  /// Excel's "sep=;".
  void ReadSeparatorLine() {
    const std::string_view line = Rest().substr(0, Rest().find_first_of("\r\n"));
    if (line.size() != 5 || !line.starts_with("sep=")) return;
    if (!layout_.dialect.delimiter) layout_.dialect.delimiter = line.back();
    SkipLine();
  }

  Sample SampleWith(std::optional<char> delimiter) const {
    const auto take = [&](bool padded) {
      Dialect dialect = layout_.dialect;
      dialect.delimiter = delimiter;
      dialect.padded = padded;
      Sample sample(Rest(), is_last_, dialect, options_.no_header && options_.keep_blank_rows);
      if (!options_.no_header && !options_.skip_lines) sample.PassTitles();
      return sample;
    };
    // Whether a space follows each delimiter decides whether a quote after one opens a field.
    Sample sample = take(true);
    if (options_.trim || IsSpaced(sample)) return sample;
    if (sample.has_padded_quote) return take(false);
    sample.dialect.padded = false;
    return sample;
  }

  static bool IsSpaced(const Sample& sample) {
    const auto table = std::span(sample.records).subspan(sample.first);
    return !table.empty() && table.front().FilledWidth() > 1 && table.front().IsSpaced() &&
           std::ranges::all_of(table, &SampleRecord::all_spaced);
  }

  Sample ChooseDelimiter(char usual) const {
    if (layout_.dialect.delimiter) return SampleWith(layout_.dialect.delimiter);
    std::optional<Sample> best;
    const auto rank = [&](const Sample& sample) {
      // Cut at their decimal commas, the rows of a file look like a table under a title.
      const bool header_may_be_row =
          sample.first > 0 && sample.records[sample.first].TypedCells() > 0;
      return std::tuple(sample.IsTable(sample.first), !header_may_be_row,
                        sample.Consistency(sample.first), sample.first == 0, sample.Width(),
                        sample.dialect.delimiter == usual && usual != ',');
    };
    // Text holds commas more often than the others, so a comma loses a tie.
    std::string_view searched = Rest();
    for (const char delimiter : {',', '|', ';', '\t'}) {
      if (!searched.contains(delimiter)) continue;
      Sample sample = SampleWith(delimiter);
      if (sample.Width() <= 1 || (best && rank(sample) < rank(*best))) continue;
      // Only a delimiter that cuts the same header could match a flawless table.
      if (sample.first == 0 && sample.Consistency(0) == 1)
        searched = Rest().substr(0, sample.records.front().extent.end);
      best = std::move(sample);
    }
    return best ? std::move(*best) : SampleWith(std::nullopt);
  }

  void Describe(const Sample& sample) {
    const SampleRecord& first = sample.records[sample.first];
    const std::string_view through_first = Rest().substr(0, first.extent.end);
    const Place place = {name_, layout_.data_line + first.line};
    RequireUtf8(through_first, layout_.dialect.newline, {name_, layout_.data_line});
    if (through_first.contains('\0')) {
      throw Error(Code::kInvalidData, "has NUL bytes, so it is not UTF-8 text")
          .At(place)
          .Hint("for UTF-16 without a byte-order mark pass --encoding utf-16le");
    }
    if (first.extent.fault != Fault::kNone) {
      throw Error(Code::kInvalidData, "the first line has a quote out of place")
          .At(place)
          .Hint("check --delimiter, or pass --quote none if quotes are plain text here");
    }

    const auto table = std::span(sample.records).subspan(sample.first);
    layout_.spaced = IsSpaced(sample);
    layout_.quotes_everything = std::ranges::all_of(table, &SampleRecord::all_quoted);
    layout_.empty_is_text = layout_.dialect.escape && (!options_.quote || sample.has_escaped_null);
    FieldType type = FieldType::Of(Kind::kUntyped);
    type.empty_is_missing = layout_.quotes_everything || layout_.empty_is_text;
    type.is_between_commas = layout_.dialect.delimiter == ',';
    layout_.schema = sample.Columns(type, options_.no_header, name_);
    if (options_.no_header) return;

    const Record& title = sample.records.front().extent;
    layout_.notes = sample.Notes(Rest().substr(title.begin, title.end - title.begin));
    layout_.data_offset += first.extent.next;
    layout_.data_line += first.line + first.extent.lines;
  }

  std::string_view text_;
  bool is_last_;
  const std::string& name_;
  const ReadOptions& options_;
  Layout layout_;
};

/// Gives `find(finder, settle)` more and more of the file, until it can tell.
template <typename Find>
Layout Examine(const InputFile& file, const ReadOptions& options, const Dialect& dialect,
               Find find) {
  if (dialect.escape && dialect.escape == dialect.delimiter)
    throw Error(Code::kUsage, "--escape and the delimiter must differ");
  TextStream stream(file.open(), options.encoding);
  Buffer text;
  while (text.size() < kMaxFieldBytes) {
    const bool is_last = !stream.Read(std::max(kFirstSampleBytes, 3 * text.size()), text);
    LayoutFinder finder(text.view(), is_last, file.name, options, dialect);
    if (auto layout = find(finder, text.size() >= kLargestSampleBytes)) return std::move(*layout);
  }
  throw Error(Code::kLimit, "the first line is longer than the limit of 256 MiB for a field")
      .At({file.name});
}

}  // namespace

Layout FindLayout(const InputFile& file, const ReadOptions& options, char usual_delimiter) {
  // A quote that escapes itself is the usual doubling.
  const Dialect dialect = {
      .delimiter = options.delimiter,
      .quote = options.quote,
      .padded = options.trim,
      .escape = options.escape == options.quote ? std::nullopt : options.escape};
  return Examine(file, options, dialect, [&](LayoutFinder& finder, bool settle) {
    return finder.Find(usual_delimiter, settle);
  });
}

Layout FindVerbatimLayout(const InputFile& file, const ReadOptions& options,
                          const Dialect& dialect) {
  return Examine(file, options, dialect,
                 [](LayoutFinder& finder, bool /*settle*/) { return finder.FindVerbatim(); });
}

std::string_view WithoutFooter(std::string_view text, uint64_t lines, char newline) {
  if (lines == 0) return text;
  size_t end = text.find_last_not_of(" \t\r\n") + 1;
  for (; lines > 0; --lines) {
    end = text.substr(0, end).rfind(newline);
    if (end == std::string_view::npos) return text.substr(0, 0);
  }
  return text.substr(0, end + 1);
}

}  // namespace wharf::csv
