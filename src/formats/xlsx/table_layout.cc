#include "formats/xlsx/table_layout.h"

#include <algorithm>

#include "base/strings.h"
#include "base/units.h"
#include "formats/csv/sample.h"

namespace wharf::xlsx {
namespace {

constexpr size_t kLargestSampleBytes = 4 * kMiB;

/// Calls `visit(row)` until it returns false. It may shorten `text`.
template <typename Visit>
void ForEachRow(const SheetSource& sheet, Buffer& text, Visit visit) {
  RowBlocks blocks(sheet, 64 * kKiB);
  Row row;
  while (std::optional<RowBlock> block = blocks.Next()) {
    for (RowCursor rows(sheet, std::move(*block)); rows.Next(row, text);) {
      if (!visit(row)) return;
    }
  }
}

uint64_t LastFilledRow(const SheetSource& sheet) {
  Buffer text;
  uint64_t last = 0;
  ForEachRow(sheet, text, [&](const Row& row) {
    if (!IsBlankRow(row, text)) last = row.number;
    text.Resize(0);
    return true;
  });
  return last;
}

/// The columns from `begin` up to `end`.
struct Span {
  uint32_t begin = UINT32_MAX;
  uint32_t end = 0;
};

/// The first rows of a sheet that are not blank.
class FirstRows {
 public:
  FirstRows(const SheetSource& sheet, const TableLayout& layout, bool keeps_place)
      : keeps_place_(keeps_place) {
    ForEachRow(sheet, text_, [&](const Row& row) {
      if (row.number > layout.last_row) return false;
      if (row.number >= layout.first_row &&
          (!IsBlankRow(row, text_) || (keeps_place && row.width > 0))) {
        rows_.push_back(row);
      } else if (!row.cells.empty()) {
        text_.Resize(row.cells.front().begin);
      }
      return rows_.size() < csv::Sample::kMostRecords && text_.size() < kLargestSampleBytes;
    });
  }

  std::span<const Row> rows() const { return rows_; }
  std::string_view Text(const Cell& cell) const { return cell.In(text_); }

  /// What the rows from `first` on fill.
  Span SpanFrom(size_t first) const {
    Span span;
    for (const Row& row : rows().subspan(first)) {
      if (keeps_place_) span = {0, std::max(span.end, row.width)};
      for (const Cell& cell : row.cells) {
        if (Trim(Text(cell)).empty()) continue;
        span = {std::min(span.begin, cell.column), std::max(span.end, cell.column + 1)};
      }
    }
    return span;
  }

  /// As delimited text would have them, where a title is not padded with empty fields.
  csv::Sample AsSample(Span span, bool pads_titles) const {
    std::vector<csv::SampleRecord> records;
    bool may_be_title = !pads_titles;
    for (const Row& row : rows_) {
      const bool follows_blank = !records.empty() && row.number > records.back().line + 1;
      csv::SampleRecord& record = records.emplace_back(
          csv::SampleRecord{.line = row.number, .follows_blank = follows_blank});
      may_be_title &= row.cells.size() == 1;
      record.cells.resize(may_be_title ? 1 : span.end - span.begin);
      for (const Cell& cell : row.cells) {
        const uint32_t index = may_be_title ? 0 : cell.column - span.begin;
        if (index < record.cells.size()) record.cells[index] = Text(cell);
      }
    }
    return csv::Sample(std::move(records));
  }

 private:
  bool keeps_place_;
  Buffer text_;
  std::vector<Row> rows_;
};

/// Cells are handed on as JSON's values are, so a number is one whatever the decimal mark of the
/// texts around it, and a text of digits stays a text. A column of documents is plain text.
void DescribeColumns(const FirstRows& sample, TableLayout& layout) {
  layout.is_typed.resize(layout.schema.size());
  std::vector<bool> holds_documents(layout.schema.size());
  for (const Row& row : sample.rows()) {
    for (const Cell& cell : row.cells) {
      const size_t index = cell.column - layout.first_column;
      if (row.number < layout.first_row || index >= layout.schema.size()) continue;
      if (cell.holds == Cell::Holds::kLiteral || cell.holds == Cell::Holds::kDate)
        layout.is_typed[index] = true;
      if (sample.Text(cell).starts_with('{') || sample.Text(cell).starts_with('['))
        holds_documents[index] = true;
    }
  }
  for (size_t i = 0; i < layout.schema.size(); ++i) {
    if (layout.is_typed[i] || !holds_documents[i]) layout.schema[i].type.notation = Notation::kJson;
  }
}

}  // namespace

bool IsBlankRow(const Row& row, const Buffer& text) {
  return std::ranges::all_of(row.cells, [&](const Cell& cell) {
    return cell.holds == Cell::Holds::kText && Trim(cell.In(text)).empty();
  });
}

TableLayout FindTable(const SheetSource& sheet, const ReadOptions& options,
                      const std::string& file) {
  TableLayout layout = {.first_row = std::min(options.skip_lines.value_or(0), UINT64_MAX - 1) + 1};
  if (const uint64_t footer = options.skip_footer.value_or(0); footer > 0)
    layout.last_row = std::max(LastFilledRow(sheet), footer) - footer;
  // Where nothing names the columns and blank rows count, blank columns do too.
  const FirstRows first_rows(sheet, layout, options.no_header && options.keep_blank_rows);
  if (first_rows.rows().empty()) return layout;

  csv::Sample with_titles = first_rows.AsSample(first_rows.SpanFrom(0), false);
  if (!options.no_header && !options.skip_lines) with_titles.PassTitles();
  const Span span = first_rows.SpanFrom(with_titles.first);
  csv::Sample sample = first_rows.AsSample(span, true);
  sample.first = with_titles.first;
  layout.first_column = span.begin;
  layout.schema = sample.Columns(FieldType::Of(Kind::kUntyped), options.no_header, file);
  if (!options.no_header) {
    layout.first_row = first_rows.rows()[sample.first].number + 1;
    layout.notes = sample.Notes(first_rows.Text(first_rows.rows().front().cells.front()));
  }
  DescribeColumns(first_rows, layout);
  return layout;
}

}  // namespace wharf::xlsx
