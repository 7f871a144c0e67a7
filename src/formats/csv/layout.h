#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "formats/csv/tokenizer.h"
#include "formats/format.h"

namespace wharf::csv {

/// How one file is written, and where its rows begin.
struct Layout {
  Dialect dialect;
  /// Empty for a file that holds nothing.
  Schema schema;
  /// A space follows every delimiter, and belongs to it.
  bool spaced = false;
  bool quotes_everything = false;
  /// NULL has a spelling of its own, so an empty field is the empty text.
  bool empty_is_text = false;
  /// Fields are handed on as they are written, with their escapes, and none is NULL.
  bool verbatim = false;
  /// In the decoded text.
  size_t data_offset = 0;
  uint64_t data_line = 1;
  uint64_t footer_lines = 0;
  /// Of the whole file, where it is short enough to have been seen.
  std::optional<size_t> text_bytes;
  std::vector<std::string> notes;
};

/// Works the layout out from the start of the file. `usual_delimiter` settles ties.
Layout FindLayout(const InputFile& file, const ReadOptions& options, char usual_delimiter);

/// The same for a file in which nothing is to be guessed: its columns are the fields of the first
/// line that is not empty, and its layout is `verbatim`.
Layout FindVerbatimLayout(const InputFile& file, const ReadOptions& options,
                          const Dialect& dialect);

/// `text` up to its last `lines` lines. Blank ones at its very end do not count.
std::string_view WithoutFooter(std::string_view text, uint64_t lines, char newline);

}  // namespace wharf::csv
