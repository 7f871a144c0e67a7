#include "formats/csv/block_parser.h"

#include <algorithm>

#include "base/strings.h"
#include "base/units.h"

namespace wharf::csv {
namespace {

/// The memory that the columns of one batch share.
struct Cells {
  Buffer text;
  Buffer ranges;
};

/// Notes where each field lies, column by column.
class RowCollector {
 public:
  RowCollector(Block& block, const Layout& layout, const ReadOptions& options, Batch& batch)
      : layout_(layout),
        width_(layout.schema.size()),
        // Where NULL has a spelling of its own, bare separators are a row of empty texts.
        keep_blank_rows_(options.keep_blank_rows || layout.empty_is_text),
        // A whole row has a byte for each field, which bounds the rows however many blank lines
        // there are. The odd multiple of 16 keeps columns in different cache sets.
        stride_((std::min(block.records, block.text.size() / width_ + 1) + 16) | 16),
        cells_(std::make_shared<Cells>(std::move(block.text),
                                       Buffer(2 * width_ * stride_ * sizeof(uint32_t)))),
        ranges_(reinterpret_cast<uint32_t*>(cells_->ranges.data())),
        is_last_(block.is_last),
        line_(block.first_line),
        batch_(batch) {
    // The byte after a field tells whether it was quoted, so the last one needs such a byte too.
    cells_->text.data()[cells_->text.size()] = '\n';
    text_ = cells_->text.view();
  }

  std::string_view text() const { return text_; }

  [[gnu::always_inline]] void Field(size_t begin, size_t end, bool has_escapes) {
    const size_t column = column_++;
    if (column >= width_) [[unlikely]]
      return;
    const size_t slot = 2 * column * stride_ + rows_;
    ranges_[slot] = begin;
    ranges_[slot + stride_] = end;
    if (has_escapes) [[unlikely]]
      escaped_.push_back(slot);
  }

  [[gnu::always_inline]] void EndRecord(const Record& record) {
    const bool whole = column_ == width_ && record.fault == Fault::kNone;
    const bool may_be_blank =
        ranges_[rows_] == ranges_[rows_ + stride_] || IsBlank(text_[record.begin]);
    if (whole && !may_be_blank && line_ == next_in_sequence_) [[likely]] {
      ++rows_;
      ++next_in_sequence_;
    } else {
      EndUnusualRecord(record, whole);
    }
    line_ += record.lines;
    column_ = 0;
  }

  /// Call once, after the last record.
  void Finish() {
    batch_.rows = rows_;
    if (!batch_.lines.empty()) FillLines();
    if (is_last_) SuggestFooter();
    if (!escaped_.empty() && !layout_.verbatim) UnescapeFields();
  }

  Column TakeColumn(size_t index, const ReadOptions& options) {
    Column column(layout_.schema[index].type, rows_);
    column.values = text_.data();
    column.begins = ranges_ + 2 * index * stride_;
    column.ends = column.begins + stride_;
    column.owners.push_back(cells_);
    column.owned_bytes = (cells_->text.capacity() + cells_->ranges.capacity()) / width_;

    if (!layout_.verbatim) FindNulls(index, options, column);
    return column;
  }

 private:
  /// Trims too.
  void FindNulls(size_t index, const ReadOptions& options, Column& column) {
    uint32_t* const begins = ranges_ + 2 * index * stride_;
    uint32_t* const ends = begins + stride_;
    const char quote = layout_.dialect.quote.value_or('\0');
    const char* const text = text_.data();
    const auto is_quoted = [&](size_t row) { return text[ends[row]] == quote; };
    const bool trims = options.trim || (layout_.spaced && index > 0);
    const bool has_markers = !options.null_markers.empty();
    int any_empty = 0;
    for (size_t row = 0; row < rows_; ++row)
      any_empty |= static_cast<int>(begins[row] == ends[row]);
    if (any_empty == 0 && !trims && !has_markers) return;

    uint8_t* const nulls = column.CopyNulls();
    if (!trims && !has_markers && !layout_.empty_is_text) {
      for (size_t row = 0; row < rows_; ++row) {
        nulls[row] = static_cast<int>(begins[row] == ends[row]) & static_cast<int>(!is_quoted(row));
      }
      return;
    }
    for (size_t row = 0; row < rows_; ++row) {
      const bool quoted = is_quoted(row);
      const bool empty_is_null =
          !quoted && (!layout_.empty_is_text || IsNullMark(text + ends[row]));
      std::string_view value = column.Text(row);
      if (trims && !quoted) {
        value = options.trim ? Trim(value) : value.substr(value.starts_with(' ') ? 1 : 0);
        begins[row] = value.data() - text_.data();
        ends[row] = begins[row] + value.size();
      }
      // Quotes set a text apart from a marker, unless the file puts them on everything.
      const bool may_be_marker = !quoted || layout_.quotes_everything || value.empty();
      nulls[row] = static_cast<uint8_t>(
          (value.empty() && empty_is_null) ||
          (may_be_marker && std::ranges::contains(options.null_markers, value)));
    }
  }

  /// \N is made an empty field that ends at its escape, which no other field can do.
  bool IsNullMark(const char* end) const { return *end == layout_.dialect.escape; }

  /// Short rows below the last good one are most often totals or footnotes.
  void SuggestFooter() {
    const std::string_view blank_end = text_.substr(text_.find_last_not_of(" \t\r\n") + 1);
    const uint64_t breaks = std::ranges::count(blank_end, layout_.dialect.newline);
    const uint64_t end = line_ + 1 - std::max<uint64_t>(breaks, 1);
    for (const size_t index : short_records_) {
      MalformedRecord& record = batch_.malformed[index];
      if (record.line < next_in_sequence_) continue;
      record.hint = fmt::format("if it is a total or a footnote, pass --skip-footer {}",
                                end - record.line + layout_.footer_lines);
    }
  }

  bool IsBlankRow(std::string_view line) const {
    const Dialect& dialect = layout_.dialect;
    if (width_ == 1 || (keep_blank_rows_ && column_ == width_)) return false;
    if (layout_.verbatim) return line.empty();
    if (layout_.quotes_everything && column_ == width_ && line.size() == 3 * width_ - 1)
      return true;
    return std::ranges::all_of(line, [&](char c) { return IsBlank(c) || c == dialect.delimiter; });
  }

  [[gnu::noinline]] void EndUnusualRecord(const Record& record, bool whole) {
    const std::string_view line = text_.substr(record.begin, record.end - record.begin);
    const bool blank = IsBlankRow(line);
    if (whole && !blank) {
      if (rows_ == 0) {
        batch_.first_line = line_;
      } else if (line_ != next_in_sequence_) {
        FillLines();
        batch_.lines.push_back(line_);
      }
      ++rows_;
      next_in_sequence_ = line_ + 1;
      return;
    }
    while (!escaped_.empty() && escaped_.back() % stride_ == rows_) escaped_.pop_back();
    if (blank) {
      ++batch_.blank_rows;
    } else {
      if (column_ < width_ && record.fault == Fault::kNone)
        short_records_.push_back(batch_.malformed.size());
      batch_.malformed.push_back(Describe(record.fault, line));
    }
  }

  /// Extends the list of lines to every row so far.
  void FillLines() {
    std::vector<uint64_t>& lines = batch_.lines;
    while (lines.size() < rows_)
      lines.push_back(lines.empty() ? batch_.first_line : lines.back() + 1);
  }

  MalformedRecord Describe(Fault fault, std::string_view line) const {
    MalformedRecord record = {.line = line_, .text = std::string(line)};
    if (fault == Fault::kNone) {
      record.reason = fmt::format("has {}, not {}", Counted(column_, "field"), width_);
      record.hint =
          layout_.verbatim
              ? "if separators and line breaks are escaped here, pass --escape"
              : "a field that holds the separator or a line break needs quotes, or --escape";
      return record;
    }
    record.reason = fault == Fault::kUnclosedQuote ? "has a quote that is not closed"
                                                   : "has text after a closing quote";
    record.hint =
        "a quote inside quotes is written twice, or takes --escape; if quotes are plain text here, "
        "pass --quote none";
    if (column_ < width_) record.column = layout_.schema[column_].name;
    return record;
  }

  /// Rewrites the fields where they are, which is safe now that no record needs its raw text.
  void UnescapeFields() {
    const Dialect dialect = layout_.dialect;
    char* const text = cells_->text.data();
    for (const size_t slot : escaped_) {
      char* const begin = text + ranges_[slot];
      uint32_t& end = ranges_[slot + stride_];
      const std::string_view content(begin, text + end);
      const char after = text[end];
      if (IsEscapedNull(content, after == dialect.quote)) {
        end = ranges_[slot];
      } else {
        end = Unescape(content, after == dialect.quote, dialect, begin) - text;
        text[end] = after;
      }
    }
  }

  const Layout& layout_;
  const size_t width_;
  const bool keep_blank_rows_;
  const size_t stride_;  ///< A column has this many begins, then as many ends.
  std::shared_ptr<Cells> cells_;
  uint32_t* const ranges_;
  const bool is_last_;
  std::string_view text_;
  size_t rows_ = 0;
  size_t column_ = 0;
  uint64_t line_;
  uint64_t next_in_sequence_ = 0;      ///< The line that would follow the last row's.
  std::vector<size_t> escaped_;        ///< The slots of fields with escapes or doubled quotes.
  std::vector<size_t> short_records_;  ///< Which of the malformed ones lack fields.
  Batch& batch_;
};

}  // namespace

Batch ParseBlock(Block block, const std::string& name, const Layout& layout,
                 const ReadOptions& options, const std::vector<bool>& wanted) {
  Batch batch = {
      .source_bytes = block.source_bytes, .source = name, .first_line = block.first_line};
  RequireUtf8(block.text.view(), layout.dialect.newline, {name, block.first_line});
  RowCollector rows(block, layout, options, batch);
  Tokenize<true>(rows.text(), true, layout.dialect, rows);
  rows.Finish();
  for (size_t i = 0; i < wanted.size(); ++i) {
    batch.columns.push_back(wanted[i] ? rows.TakeColumn(i, options) : Column({}, batch.rows));
  }
  return batch;
}

}  // namespace wharf::csv
