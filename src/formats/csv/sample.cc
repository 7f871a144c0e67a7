#include "formats/csv/sample.h"

#include <algorithm>
#include <span>

#include "base/error.h"
#include "base/strings.h"
#include "base/units.h"
#include "types/date_text.h"
#include "types/field_type.h"
#include "types/names.h"
#include "types/number_text.h"

namespace wharf::csv {
namespace {

constexpr size_t kMostTitles = 20;

class Collector {
 public:
  Collector(std::string_view text, bool keep_blank, Sample& sample)
      : text_(text),
        quote_(sample.dialect.quote.value_or(0)),
        keep_blank_(keep_blank),
        sample_(sample) {}

  void Field(size_t begin, size_t end, bool has_escapes) {
    if (IsFull() || current_.cells.size() > kMaxColumns) return;
    const bool quoted = end < text_.size() && text_[end] == quote_;
    const size_t start = quoted ? begin - 1 : begin;
    const bool spaced =
        quoted ? start > 0 && text_[start - 1] == ' ' : begin < end && text_[start] == ' ';
    sample_.has_padded_quote |= quoted && spaced;
    current_.all_quoted &= quoted;
    if (!current_.cells.empty()) {
      current_.any_spaced |= spaced;
      current_.all_spaced &= spaced || quoted || begin == end;
    }
    if (has_escapes) current_.escaped.emplace_back(current_.cells.size(), quoted);
    const std::string_view cell = current_.cells.emplace_back(text_.substr(begin, end - begin));
    sample_.has_escaped_null |= has_escapes && IsEscapedNull(cell, quoted);
  }

  void EndRecord(const Record& record) {
    if (IsFull()) return;
    sample_.has_padded_quote |= record.fault != Fault::kNone;
    current_.extent = record;
    current_.line = line_;
    line_ += record.lines;
    const size_t width = current_.cells.size();
    const bool blank = record.fault == Fault::kNone && current_.FilledWidth() == 0;
    if (!blank || keep_blank_) sample_.records.push_back(std::move(current_));
    current_ = {.follows_blank = blank};
    current_.cells.reserve(width);
  }

 private:
  bool IsFull() const { return sample_.records.size() == Sample::kMostRecords; }

  std::string_view text_;
  char quote_;
  bool keep_blank_;
  Sample& sample_;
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

bool IsBlankCell(std::string_view cell) { return Trim(cell).empty(); }

/// Whether some column with a name is mostly numbers or dates. A stray one among texts says
/// nothing.
bool HasTypedColumn(std::span<const std::string_view> names, std::span<const SampleRecord> rows) {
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

Sample::Sample(std::string_view text, bool is_last, const Dialect& tried, bool keep_blank)
    : dialect(tried) {
  records.reserve(kMostRecords);
  Collector collector(text, keep_blank, *this);
  Tokenize<true>(text, is_last, dialect, collector);
}

Schema Sample::Columns(const FieldType& type, bool no_header, const std::string& file) const {
  const SampleRecord& header = records[first];
  Schema schema(header.cells.size(), {"", type});
  if (!no_header) {
    for (size_t i = 0; i < schema.size(); ++i) schema[i].name = header.cells[i];
    for (const auto& [i, quoted] : header.escaped) {
      std::string& name = schema[i].name;
      Buffer padded;
      padded.Append(name);
      name.assign(padded.data(), Unescape(padded.view(), quoted, dialect, padded.data()));
    }
    for (Field& field : schema) field.name = std::string(Trim(field.name));
  }
  MakeNamesUnique(schema, file);
  return schema;
}

std::vector<std::string> Sample::Notes(std::string_view title) const {
  std::vector<std::string> notes;
  if (first > 0) {
    notes.push_back(fmt::format("passed over {} above the header, starting {}",
                                Counted(first, "title line"), Quoted(title)));
  }
  if (std::ranges::all_of(records[first].cells, IsNumberOrDate))
    notes.emplace_back("the header is all numbers or dates; if it is a row, pass --no-header");
  return notes;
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
