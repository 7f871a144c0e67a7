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
char FindNewline(std::string_view text, std::optional<char> quote) {
  bool quoted = false;
  bool saw_return = false;
  for (const char c : text) {
    if (c == quote) quoted = !quoted;
    if (!quoted && c == '\n') return '\n';
    saw_return |= !quoted && c == '\r';
  }
  return saw_return ? '\r' : '\n';
}

/// Finds the layout of `text`, which is the start of a file or, if `is_last`, all of it.
class LayoutFinder {
 public:
  LayoutFinder(std::string_view text, bool is_last, const std::string& name,
               const ReadOptions& options)
      : text_(text), is_last_(is_last), name_(name), options_(options) {
    layout_.dialect = {options.delimiter, options.quote, FindNewline(text, options.quote),
                       options.trim};
  }

  /// Nothing if the text is too short to tell. With `settle`, one record is enough.
  std::optional<Layout> Find(char usual_delimiter, bool settle) {
    for (uint64_t line = 0; line < options_.skip_lines.value_or(0) && !Rest().empty(); ++line)
      SkipLine();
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
      Sample sample(Rest(), is_last_, dialect);
      if (!options_.no_header && !options_.skip_lines) sample.PassTitles();
      return sample;
    };
    // Whether a space follows each delimiter decides whether a quote after one opens a field.
    Sample sample = take(true);
    if (!options_.trim && !IsSpaced(sample)) sample = take(false);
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
    for (const char delimiter : {'\t', ';', '|', ','}) {
      if (!Rest().contains(delimiter)) continue;
      Sample sample = SampleWith(delimiter);
      if (sample.Width() > 1 && (!best || rank(sample) > rank(*best))) best = std::move(sample);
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
    FieldType type = FieldType::Of(Kind::kUntyped);
    type.empty_is_missing = layout_.quotes_everything;
    for (const std::string& cell : first.cells) {
      layout_.schema.push_back({options_.no_header ? "" : std::string(Trim(cell)), type});
    }
    MakeNamesUnique(layout_.schema, name_);
    if (options_.no_header) return;

    if (sample.first > 0) {
      const Record& title = sample.records.front().extent;
      layout_.notes.push_back(fmt::format(
          "passed over {} above the header, starting {}", Counted(sample.first, "title line"),
          Quoted(Rest().substr(title.begin, title.end - title.begin))));
    }
    if (first.TypedCells() == first.cells.size()) {
      layout_.notes.emplace_back(
          "the header is all numbers or dates; if it is a row, pass --no-header");
    }
    layout_.data_offset += first.extent.next;
    layout_.data_line += first.line + first.extent.lines;
  }

  std::string_view text_;
  bool is_last_;
  const std::string& name_;
  const ReadOptions& options_;
  Layout layout_;
};

}  // namespace

Layout FindLayout(const InputFile& file, const ReadOptions& options, char usual_delimiter) {
  TextStream stream(file.open(), options.encoding);
  Buffer text;
  while (text.size() < kMaxFieldBytes) {
    const bool is_last = !stream.Read(std::max(kFirstSampleBytes, 3 * text.size()), text);
    std::optional<Layout> layout = LayoutFinder(text.view(), is_last, file.name, options)
                                       .Find(usual_delimiter, text.size() >= kLargestSampleBytes);
    if (layout) return std::move(*layout);
  }
  throw Error(Code::kLimit, "the first line is longer than the limit of 256 MiB for a field")
      .At({file.name});
}

}  // namespace wharf::csv
