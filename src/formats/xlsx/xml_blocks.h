#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/text/text_stream.h"

namespace wharf::xlsx {

/// A stretch of a part that holds whole elements of one name, such as rows.
struct XmlBlock {
  Buffer text;
  /// Where each of them begins.
  std::vector<uint32_t> starts;
};

/// Cuts a part into blocks. This is the serial step of reading, so it looks at little else than the
/// first letter of each tag.
class XmlBlocks {
 public:
  XmlBlocks(const InputFile& part, std::string_view element, size_t block_bytes);

  /// Throws if the part ends before its root element does.
  std::optional<XmlBlock> Next();

 private:
  std::vector<uint32_t> FindStarts(std::string_view text) const;

  std::string part_;
  TextStream stream_;
  size_t block_bytes_;
  Buffer carried_;
  bool more_;
  bool is_done_ = false;
  std::string opening_;  ///< Such as "<x:row".
  std::string ending_;   ///< Such as "</x:worksheet". Empty if the root is.
};

}  // namespace wharf::xlsx
