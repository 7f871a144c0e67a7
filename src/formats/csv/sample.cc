#include "formats/csv/sample.h"

#include <algorithm>
#include <span>

#include "base/strings.h"
#include "types/date_text.h"
#include "types/field_type.h"
#include "types/number_text.h"

namespace wharf::csv {
namespace {

constexpr size_t kMostRecords = 100;
constexpr size_t kMostTitles = 20;

class Collector {
 public:
  Collector(std::string_view text, const Dialect& dialect, std::vector<SampleRecord>& records)
      : text_(text), quote_(dialect.quote.value_or(0)), records_(records) {}

  void Field(size_t begin, size_t end, bool has_escapes) {
    if (records_.size() == kMostRecords || current_.cells.size() > kMaxColumns) return;
    const bool quoted = end < text_.size() && text_[end] == quote_;
    const size_t start = quoted ? begin - 1 : begin;
    const bool spaced =
        quoted ? start > 0 && text_[start - 1] == ' ' : begin < end && text_[start] == ' ';
    current_.all_quoted &= quoted;
    if (!current_.cells.empty()) {
      current_.any_spaced |= spaced;
      current_.all_spaced &= spaced || quoted || begin == end;
    }
    std::string& cell = current_.cells.emplace_back(text_.substr(begin, end - begin));
    if (has_escapes) cell.resize(Unescape(cell, quote_, cell.data()) - cell.data());
  }

  void EndRecord(const Record& record) {
    current_.extent = record;
    current_.line = line_;
    line_ += record.lines;
    const bool blank = record.fault == Fault::kNone && current_.FilledWidth() == 0;
    if (!blank) records_.push_back(std::move(current_));
    if (records_.size() > kMostRecords) records_.pop_back();
    current_ = {.follows_blank = blank};
  }

 private:
  std::string_view text_;
  char quote_;
  std::vector<SampleRecord>& records_;
  SampleRecord current_{};
  size_t line_ = 0;
};

bool IsNumberOrDate(std::string_view cell) {
  Number number;
  DateText date;
  return ((number.Parse(cell, {'.', ','}) || number.Parse(cell, {',', '.'})) &&
          number.IsFinite()) ||
         ParseDateTime(cell, DateOrder::kDayFirst, date) ||
         ParseDateTime(cell, DateOrder::kMonthFirst, date = {});
}

bool IsBlankCell(const std::string& cell) { return Trim(cell).empty(); }

/// Whether some column with a name is mostly numbers or dates. A stray one among texts says
/// nothing.
bool HasTypedColumn(std::span<const std::string> names, std::span<const SampleRecord> rows) {
  for (size_t column = 0; column < names.size(); ++column) {
    if (IsBlankCell(names[column])) continue;
    int lead = 0;
    for (const SampleRecord& row : rows) {
      if (column >= row.cells.size() || IsBlankCell(row.cells[column])) continue;
      lead += IsNumberOrDate(row.cells[column]) ? 1 : -1;
    }
    if (lead > 0) return true;
  }
  return false;
}

/// Taking a row for the header would lose it, so this asks for more the more the titles could
/// themselves be a header.
bool AreTitles(std::span<const SampleRecord> titles, const SampleRecord& header,
               std::span<const SampleRecord> rows) {
  const auto names = std::span(header.cells).first(header.FilledWidth());
  if (rows.empty() || names.size() < 2 || IsNumberOrDate(names.front())) return false;
  const bool names_differ_from_rows = header.TypedCells() == 0 && HasTypedColumn(names, rows);
  if (!names_differ_from_rows && std::ranges::any_of(names.subspan(1), IsBlankCell)) return false;
  const bool stands_apart = header.follows_blank;
  return std::ranges::all_of(titles, [&](const SampleRecord& title) {
    // Under "name", the lines "Doe, Jane" and "Roe, Jim" are one column.
    if (title.cells.size() <= 1) {
      return names_differ_from_rows || stands_apart ||
             (!header.IsSpaced() && (header.TypedCells() == 0 || names.size() > 2));
    }
    const size_t filled = title.cells.size() - std::ranges::count_if(title.cells, IsBlankCell);
    const bool sparse = title.cells.size() < header.cells.size() || 2 * filled <= names.size();
    return sparse ? names_differ_from_rows || (stands_apart && header.TypedCells() < names.size())
                  : names_differ_from_rows && stands_apart;
  });
}

}  // namespace

size_t SampleRecord::FilledWidth() const {
  size_t width = cells.size();
  while (width > 0 && IsBlankCell(cells[width - 1])) --width;
  return width;
}

size_t SampleRecord::TypedCells() const { return std::ranges::count_if(cells, IsNumberOrDate); }

Sample::Sample(std::string_view text, bool is_last, const Dialect& tried) : dialect(tried) {
  Collector collector(text, dialect, records);
  Tokenizer<true, Collector>(text, is_last, dialect, collector).Run();
}

double Sample::Consistency(size_t header) const {
  if (header + 1 >= records.size()) return 1;
  const auto rows = std::span(records).subspan(header + 1);
  const auto matching = std::ranges::count_if(rows, [&](const SampleRecord& row) {
    return row.extent.fault == Fault::kNone && row.cells.size() == records[header].cells.size();
  });
  return static_cast<double>(matching) / static_cast<double>(rows.size());
}

void Sample::PassTitles() {
  const std::span all(records);
  size_t widest_title = 0;
  for (size_t header = 0; header < std::min(all.size(), kMostTitles + 1); ++header) {
    const size_t width = all[header].FilledWidth();
    if (header > 0 && width > widest_title && IsTable(header) &&
        AreTitles(all.first(header), all[header], all.subspan(header + 1))) {
      first = header;
      return;
    }
    widest_title = std::max(widest_title, width);
  }
}

}  // namespace wharf::csv
