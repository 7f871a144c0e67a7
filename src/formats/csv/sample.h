#pragma once

// The first records of a file under one dialect, and the judgement of which is its header.

#include <string>
#include <string_view>
#include <vector>

#include "formats/csv/tokenizer.h"
#include "types/field_type.h"

namespace wharf::csv {

struct SampleRecord {
  Record extent;
  size_t line;                          ///< Counted from 0.
  std::vector<std::string_view> cells;  ///< As written, but for their quotes.
  /// The cells that have escapes, and whether each was quoted.
  std::vector<std::pair<size_t, bool>> escaped;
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
  static constexpr size_t kMostRecords = 100;

  Dialect dialect;
  /// Without the blank ones.
  std::vector<SampleRecord> records;
  /// The header, or in a file without one the first row. Those before it are titles.
  size_t first = 0;

  /// A quote stands after a space, so that `Dialect::padded` may matter.
  bool has_padded_quote = false;
  /// Some field is the escape and N.
  bool has_escaped_null = false;

  /// For a format that has its own cells, and no dialect.
  explicit Sample(std::vector<SampleRecord> rows) : records(std::move(rows)) {}
  /// Reads up to `kMostRecords` of padded `text`, which must outlive this.
  Sample(std::string_view text, bool is_last, const Dialect& tried, bool keep_blank);

  /// Moves `first` past the titles, if a wider header and rows of its width follow them.
  void PassTitles();

  /// The columns of `file` that the record at `first` gives.
  Schema Columns(const FieldType& type, bool no_header, const std::string& file) const;
  /// What to tell of a header, and of the titles, the first of which reads `title`.
  std::vector<std::string> Notes(std::string_view title) const;

  size_t Width() const { return records.empty() ? 0 : records[first].cells.size(); }
  /// The share of the records after the `header` that have its width; 1 if there are none.
  double Consistency(size_t header) const;
  bool IsTable(size_t header) const { return Consistency(header) > 0.6; }
};

}  // namespace wharf::csv
