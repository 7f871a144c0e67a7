#pragma once

// The first records of a file under one dialect, and the judgement of which is its header.

#include <string>
#include <string_view>
#include <vector>

#include "formats/csv/tokenizer.h"

namespace wharf::csv {

struct SampleRecord {
  Record extent;
  size_t line;  ///< Counted from 0.
  std::vector<std::string> cells;
  bool all_quoted = true;
  bool any_spaced = false;  ///< A space follows some delimiter.
  bool all_spaced = true;   ///< One follows each, except before quoted and empty cells.
  bool follows_blank = false;

  bool IsSpaced() const { return any_spaced && all_spaced; }
  /// The cells up to the last that is not blank.
  size_t FilledWidth() const;
  /// How many cells are numbers or dates.
  size_t TypedCells() const;
};

struct Sample {
  Dialect dialect;
  /// Without the blank ones.
  std::vector<SampleRecord> records;
  /// The header, or in a file without one the first row. Those before it are titles.
  size_t first = 0;

  /// Reads up to a hundred records of padded `text`.
  Sample(std::string_view text, bool is_last, const Dialect& tried);

  /// Moves `first` past the titles, if a wider header and rows of its width follow them.
  void PassTitles();

  size_t Width() const { return records.empty() ? 0 : records[first].cells.size(); }
  /// The share of the records after the `header` that have its width; 1 if there are none.
  double Consistency(size_t header) const;
  bool IsTable(size_t header) const { return Consistency(header) > 0.6; }
};

}  // namespace wharf::csv
