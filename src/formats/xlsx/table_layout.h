#pragma once

#include "formats/xlsx/rows.h"

namespace wharf::xlsx {

/// Where on a sheet its table lies.
struct TableLayout {
  /// Empty for a sheet that holds nothing.
  Schema schema;
  uint32_t first_column = 0;
  /// Of the rows below the header.
  uint64_t first_row = 1;
  uint64_t last_row = UINT64_MAX;
  /// For each column: whether some of its first cells are not text.
  std::vector<bool> is_typed;
  std::vector<std::string> notes;
};

/// Judges titles and header as in delimited text. Only `skip_footer` has it read the whole sheet.
TableLayout FindTable(const SheetSource& sheet, const ReadOptions& options,
                      const std::string& file);

/// Whether a row shows nothing.
bool IsBlankRow(const Row& row, const Buffer& text);

}  // namespace wharf::xlsx
