#include "formats/xlsx/xml_blocks.h"

#include <simdutf.h>

#include <algorithm>

#include "base/byte_scan.h"
#include "base/cancel.h"
#include "base/units.h"
#include "formats/xlsx/xml_cursor.h"

namespace wharf::xlsx {

XmlBlocks::XmlBlocks(const InputFile& part, std::string_view element, size_t block_bytes)
    : part_(part.name),
      stream_(part.open(), ""),
      block_bytes_(block_bytes),
      more_(stream_.Read(16 * kKiB, carried_)) {
  XmlCursor cursor(carried_.view(), part_);
  Tag root;
  if (!cursor.Next(root)) cursor.Fail();
  opening_ = fmt::format("<{}{}", root.prefix, element);
  if (!root.closes) ending_ = fmt::format("</{}{}", root.prefix, root.name);
}

std::vector<uint32_t> XmlBlocks::FindStarts(std::string_view text) const {
  std::vector<uint32_t> starts;
  size_t aside_end = 0;
  for (size_t base = 0; base < text.size(); base += 64) {
    const char* const bytes = text.data() + base;
    uint64_t marks = Match64(bytes, '<') & Match64(bytes + 1, opening_[1], '!', '?');
    for (; marks != 0; marks &= marks - 1) {
      const size_t at = base + std::countr_zero(marks);
      if (at < aside_end || at + opening_.size() >= text.size()) continue;
      const std::string_view tag = text.substr(at);
      if (tag[1] != opening_[1]) {
        aside_end = at + std::min(LengthOfAside(tag, part_), tag.size());
      } else if (tag.starts_with(opening_) &&
                 std::string_view(" >/\t\r\n").contains(tag[opening_.size()])) {
        starts.push_back(at);
      }
    }
  }
  return starts;
}

std::optional<XmlBlock> XmlBlocks::Next() {
  if (is_done_) return std::nullopt;
  XmlBlock block = {std::exchange(carried_, Buffer())};
  do {
    ThrowIfStopRequested();
    if (block.text.size() > kMaxFieldBytes)
      throw Error(Code::kLimit, "a row or text is longer than the limit of 256 MiB").At({part_});
    if (more_)
      more_ = stream_.Read(std::clamp(block.text.size(), block_bytes_, 64 * kMiB), block.text);
    block.starts = FindStarts(block.text.view());
  } while (more_ && (block.starts.empty() || block.starts.back() == 0));

  if (more_) {
    carried_.Append(block.text.view().substr(block.starts.back()));
    block.text.Resize(block.starts.back());
    block.starts.pop_back();
  } else {
    is_done_ = true;
    if (block.text.view().rfind(ending_) == std::string_view::npos)
      throw DamagedPart("its XML is cut off", part_);
  }
  if (!simdutf::validate_utf8(block.text.data(), block.text.size()))
    throw DamagedPart("its XML is not UTF-8", part_);
  return block;
}

}  // namespace wharf::xlsx
