#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/xlsx/shared_strings.h"
#include "formats/xlsx/workbook.h"
#include "formats/xlsx/xml_blocks.h"
#include "formats/xlsx/xml_cursor.h"

namespace wharf::xlsx {

/// A sheet, with all that gives its cells their meaning.
struct SheetSource {
  InputFile part;
  SharedStrings strings;
  std::vector<Shown> styles;
  bool from_1904 = false;
};

/// A cell that is not blank.
struct Cell {
  enum class Holds : uint8_t {
    kText,
    kLiteral,  ///< A number, true or false, as JSON spells it.
    kDate,     ///< Or a time.
    // The rest are faults.
    kError,
    kUnsavedFormula,
    kNoSuchDay,
  };

  uint32_t column;  ///< From 0.
  /// Its text, which one spare byte follows.
  uint32_t begin;
  uint32_t end;
  Holds holds;

  std::string_view In(const Buffer& text) const { return text.view().substr(begin, end - begin); }
};

struct Row {
  uint64_t number = 0;
  std::vector<Cell> cells;
  /// Up to the last cell that the file mentions, even a blank one.
  uint32_t width = 0;
  /// Whether the file gives its number, as spreadsheet programs do.
  bool is_numbered = false;
};

struct RowBlock {
  Buffer xml;
  /// The number of the last row before it.
  uint64_t row_before = 0;
  size_t rows = 0;
};

/// A sheet from start to end, in blocks that can be read apart.
class RowBlocks {
 public:
  RowBlocks(const SheetSource& sheet, size_t block_bytes)
      : part_(sheet.part.name), blocks_(sheet.part, "row", block_bytes) {}

  std::optional<RowBlock> Next();

 private:
  const std::string& part_;
  XmlBlocks blocks_;
  uint64_t last_row_ = 0;
};

class RowCursor {
 public:
  RowCursor(const SheetSource& sheet, RowBlock block)
      : sheet_(sheet), block_(std::move(block)), xml_(block_.xml.view(), sheet.part.name) {}

  /// Appends the texts of the row's cells to `text`. False at the end of the block.
  bool Next(Row& row, Buffer& text);

 private:
  std::optional<Cell::Holds> ReadCell(const Tag& cell, Buffer& text);
  Cell::Holds ReadNumber(std::string_view style, size_t begin, Buffer& text) const;

  const SheetSource& sheet_;
  RowBlock block_;
  XmlCursor xml_;
};

/// 0 as "A", 27 as "AB".
std::string ColumnLetters(uint32_t column);

}  // namespace wharf::xlsx
