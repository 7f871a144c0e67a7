#include "formats/xlsx/xlsx_reader.h"

#include <algorithm>

#include "base/strings.h"
#include "formats/xlsx/table_layout.h"
#include "types/number_text.h"

namespace wharf::xlsx {
namespace {

using enum Cell::Holds;

struct Table {
  std::string file;
  ReadOptions options;
  SheetSource sheet;
  TableLayout layout;
};

/// Gathers the rows of one batch.
class BatchBuilder {
 public:
  BatchBuilder(const Table& table, const ScanOptions& options)
      : table_(table),
        layout_(table.layout),
        options_(options),
        keeps_blank_rows_(table.options.keep_blank_rows || layout_.schema.size() == 1),
        batch_{.source = table.file, .is_text = false} {}

  Buffer& text() { return text_; }

  /// A few bytes of a sheet can stand for many empty cells, or for one long text many times.
  bool IsFull() const {
    return (batch_.rows + batch_.malformed.size()) * layout_.schema.size() >=
               options_.batch_bytes / 4 ||
           text_.size() >= 2 * options_.batch_bytes;
  }

  void AddBlank(uint64_t number) { keeps_blank_rows_ ? EndRow(number) : void(++batch_.blank_rows); }

  void Add(const Row& row) {
    // An export spells out each cell of a row, which it would not do for a gap in the sheet.
    const bool is_record = !row.is_numbered && row.width == layout_.schema.size();
    if (!keeps_blank_rows_ && !is_record && IsBlankRow(row, text_)) return AddBlank(row.number);
    const size_t known = values_.size();
    for (const Cell& cell : row.cells) {
      if (AddCell(cell)) continue;
      values_.resize(known);
      return batch_.malformed.push_back(Describe(row, cell));
    }
    EndRow(row.number);
  }

  Batch Finish() {
    struct Ranges {
      uint32_t* begins;
      uint32_t* ends;
      uint8_t* nulls;
    };
    const size_t rows = batch_.rows;
    const size_t width = layout_.schema.size();
    for (const Value& value : values_) text_.data()[value.end] = value.is_string ? '"' : ' ';
    const auto text = std::make_shared<Buffer>(std::move(text_));
    std::vector<Ranges> ranges(width);
    for (size_t i = 0; i < width; ++i) {
      Column& column = batch_.columns.emplace_back(
          options_.wanted[i] ? layout_.schema[i].type : FieldType(), rows);
      if (!options_.wanted[i]) continue;
      // A cell's text is then the JSON itself, not a string to be quoted.
      if (!options_.bound_for.empty() && options_.bound_for[i].kind == Kind::kJson)
        column.type.notation = Notation::kPlain;
      auto* const offsets = column.Allocate<uint32_t>(2 * rows);
      ranges[i] = {offsets, offsets + rows, column.CopyNulls()};
      std::fill_n(offsets, 2 * rows, 0);
      std::fill_n(ranges[i].nulls, rows, 1);
      column.values = text->data();
      column.begins = ranges[i].begins;
      column.ends = ranges[i].ends;
      column.owners.push_back(text);
      column.owned_bytes += text->capacity() / width;
    }
    for (const Value& value : values_) {
      const Ranges& column = ranges[value.column];
      column.begins[value.row] = value.begin;
      column.ends[value.row] = value.end;
      column.nulls[value.row] = 0;
    }
    return std::move(batch_);
  }

 private:
  struct Value {
    uint32_t row;
    uint32_t begin;
    uint32_t end;
    uint16_t column;
    bool is_string;
  };

  void EndRow(uint64_t number) {
    batch_.lines.push_back(number);
    ++batch_.rows;
  }

  /// False if the cell makes its row invalid.
  bool AddCell(const Cell& cell) {
    const std::string_view whole = cell.In(text_);
    const std::string_view value = table_.options.trim ? Trim(whole) : whole;
    const bool is_blank = cell.holds == kText && Trim(value).empty();
    const size_t index = cell.column - layout_.first_column;
    if (index >= layout_.schema.size()) return is_blank;
    if (!options_.wanted[index]) return true;
    // Among numbers and dates, a formula gives "" for nothing.
    if (is_blank && layout_.is_typed[index]) return true;
    if (cell.holds != kUnsavedFormula && std::ranges::contains(table_.options.null_markers, value))
      return true;
    if (cell.holds > kDate) return false;
    const bool is_literal = cell.holds == kLiteral ||
                            (cell.holds == kText && layout_.is_typed[index] && IsNumber(value));
    const uint32_t begin = value.data() - text_.data();
    values_.push_back({static_cast<uint32_t>(batch_.rows), begin,
                       static_cast<uint32_t>(begin + value.size()), static_cast<uint16_t>(index),
                       !is_literal});
    return true;
  }

  /// Whether a text among numbers is one of them, as one that is too long for a number cell is.
  bool IsNumber(std::string_view text) {
    const std::string_view digits = text.substr(text.starts_with('-') ? 1 : 0);
    if (digits.empty() || !IsDigit(digits.front()) || !IsDigit(digits.back())) return false;
    // The point in 1.234 may group thousands.
    if (digits.size() >= 5 && digits.size() <= 7 && digits[digits.size() - 4] == '.') return false;
    return number_.Parse(text, {}) && !number_.form().leading_zero && !number_.form().grouped &&
           !number_.form().has_exponent;
  }

  MalformedRecord Describe(const Row& row, const Cell& cell) const {
    const std::string place = fmt::format("cell {}{}", ColumnLetters(cell.column), row.number);
    const std::string_view value = cell.In(text_);
    std::vector<std::string> texts;
    texts.reserve(row.cells.size());
    for (const Cell& each : row.cells) texts.emplace_back(each.In(text_));
    MalformedRecord record = {.line = row.number, .text = Join(texts, "\t")};
    const size_t index = cell.column - layout_.first_column;
    if (index >= layout_.schema.size()) {
      record.reason = fmt::format("{} holds {}, but lies outside the table", place, Quoted(value));
      record.hint = "give its column a name in the header";
      return record;
    }
    record.column = layout_.schema[index].name;
    if (cell.holds == kUnsavedFormula) {
      record.reason = place + " has a formula whose value was never saved";
      record.hint = "open the workbook in a spreadsheet program, and save it";
      return record;
    }
    record.reason =
        cell.holds == kError
            ? fmt::format("{} holds the error {}", place, value)
            : fmt::format("{} is shown as a date, but no day has the number {}", place, value);
    record.hint = fmt::format("if it marks a missing value, pass --null '{}'", value);
    return record;
  }

  const Table& table_;
  const TableLayout& layout_;
  const ScanOptions& options_;
  const bool keeps_blank_rows_;
  Batch batch_;
  Buffer text_;
  std::vector<Value> values_;
  Number number_;
};

class SheetSplit : public SourceSplit {
 public:
  SheetSplit(const Table& table, ScanOptions options, RowBlock block, uint64_t source_bytes)
      : table_(table),
        options_(std::move(options)),
        next_row_(std::max(block.row_before + 1, table.layout.first_row)),
        source_bytes_(source_bytes),
        rows_(table.sheet, std::move(block)) {}

  std::optional<Batch> NextBatch() override {
    if (ended_) return std::nullopt;
    BatchBuilder builder(table_, options_);
    builder.text().Append(std::exchange(waiting_text_, Buffer()).view());
    for (bool is_first = true; is_first || !builder.IsFull(); is_first = false) {
      if (!is_waiting_) {
        row_text_ = builder.text().size();
        ended_ = !rows_.Next(row_, builder.text()) || row_.number > table_.layout.last_row;
        if (ended_) break;
      }
      // The file leaves out blank rows.
      is_waiting_ = row_.number > next_row_;
      if (is_waiting_) {
        builder.AddBlank(next_row_++);
      } else if (row_.number == next_row_) {
        builder.Add(row_);
        ++next_row_;
      }
    }
    if (is_waiting_) CarryRow(builder.text());
    Batch batch = builder.Finish();
    batch.source_bytes = std::exchange(source_bytes_, 0);
    return batch;
  }

 private:
  /// Keeps the row that has been read for the next batch.
  void CarryRow(const Buffer& text) {
    waiting_text_.Append(text.view().substr(row_text_));
    for (Cell& cell : row_.cells) {
      cell.begin -= row_text_;
      cell.end -= row_text_;
    }
    row_text_ = 0;
  }

  const Table& table_;
  ScanOptions options_;
  uint64_t next_row_;
  uint64_t source_bytes_;
  RowCursor rows_;
  Row row_;
  size_t row_text_ = 0;  ///< Where the texts of `row_` begin.
  bool is_waiting_ = false;
  Buffer waiting_text_;
  bool ended_ = false;
};

class SheetScan : public Scan {
 public:
  SheetScan(const Table& table, const ScanOptions& options)
      : table_(table), options_(options), blocks_(table.sheet, options.batch_bytes) {}

  std::unique_ptr<SourceSplit> NextSplit() override {
    while (std::optional<RowBlock> block = blocks_.Next()) {
      if (block->rows == 0) continue;
      const uint64_t bytes = block->xml.size();
      return std::make_unique<SheetSplit>(table_, options_, std::move(*block), bytes);
    }
    return nullptr;
  }

 private:
  const Table& table_;
  ScanOptions options_;
  RowBlocks blocks_;
};

class SheetReader : public FileReader {
 public:
  explicit SheetReader(Table table) : table_(std::move(table)) {}

  const Schema& schema() const override { return table_.layout.schema; }
  bool HasNames() const override { return !table_.options.no_header; }
  std::vector<std::string> Notes() const override { return table_.layout.notes; }
  std::unique_ptr<Scan> OpenScan(const ScanOptions& options) const override {
    return std::make_unique<SheetScan>(table_, options);
  }

 private:
  Table table_;
};

}  // namespace

std::unique_ptr<FileReader> OpenReader(const InputFile& file, const ReadOptions& options) {
  const Workbook workbook = Workbook::Open(file);
  const Sheet& sheet = workbook.Choose(options.sheet, file.name);
  Table table = {file.name,
                 options,
                 {sheet.cells.stream(), SharedStrings(workbook.shared_strings), workbook.styles,
                  workbook.from_1904}};
  table.layout = FindTable(table.sheet, options, file.name);
  if (workbook.sheets.size() > 1) {
    const std::string others = workbook.NamesBut(&sheet);
    if (table.layout.schema.empty()) {
      throw Error(Code::kInvalidData, "the sheet {} is empty", Quoted(sheet.name))
          .At({file.name})
          .Hint("choose another with --sheet: " + others);
    }
    if (options.sheet.empty()) {
      table.layout.notes.push_back(fmt::format(
          "read the sheet {} and passed over {}; --sheet chooses", Quoted(sheet.name), others));
    }
  }
  if (table.layout.schema.empty()) return nullptr;
  return sheet.cells.CountingPackedBytes(std::make_unique<SheetReader>(std::move(table)));
}

}  // namespace wharf::xlsx
