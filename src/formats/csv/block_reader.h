#pragma once

#include <optional>
#include <string>

#include "base/buffer.h"
#include "formats/csv/layout.h"
#include "formats/text/text_stream.h"

namespace wharf::csv {

/// Whole records, which can be parsed without the rest of the file.
struct Block {
  Buffer text;
  uint64_t first_line = 0;
  size_t records = 0;
  uint64_t source_bytes = 0;
  bool is_last = false;
};

/// Cuts a file into blocks. This is the serial part of reading, so it looks only at quotes and
/// line breaks.
class BlockReader {
 public:
  BlockReader(const InputFile& file, const std::string& encoding, const Layout& layout,
              size_t block_bytes, const Stretch& stretch = {});

  std::optional<Block> Next();
  std::optional<Bookmark> Tell() const { return stream_.Tell(carried_.size(), line_); }

 private:
  void RefuseLongFields(std::string_view text) const;

  std::string name_;
  const Layout& layout_;
  size_t block_bytes_;
  TextStream stream_;
  bool reaches_end_;
  Buffer carried_;  ///< What has been read of the next block.
  bool more_ = true;
  uint64_t line_;
  uint64_t reported_bytes_ = 0;
};

}  // namespace wharf::csv
