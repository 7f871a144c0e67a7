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
  /// In the decoded text.
  size_t data_offset = 0;
  uint64_t data_line = 1;
  std::vector<std::string> notes;
};

/// Works the layout out from the start of the file. `usual_delimiter` settles ties.
Layout FindLayout(const InputFile& file, const ReadOptions& options, char usual_delimiter);

}  // namespace wharf::csv
