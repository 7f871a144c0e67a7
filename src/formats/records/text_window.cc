#include "formats/records/text_window.h"

#include <algorithm>

#include "base/byte_scan.h"
#include "base/cancel.h"
#include "formats/records/record_parser.h"

namespace wharf::records {

TextWindow::TextWindow(const InputFile& file, const ReadOptions& options, size_t block_bytes,
                       const Stretch& stretch)
    : name_(file.name), block_bytes_(block_bytes), stream_(file.open(), options.encoding, stretch) {
  if (stretch.from) {
    line_ = stretch.from->line;
    taken_bytes_ = stream_.position();
    return;
  }
  const uint64_t skipped = options.skip_lines.value_or(0);
  while (line_ <= skipped && has_more_) {
    Extend();
    size_t size = 0;
    for (uint64_t line = line_; line <= skipped && size < text().size(); ++line)
      size = std::min(text().find('\n', size), text().size() - 1) + 1;
    Take(size);
  }
  taken_bytes_ = 0;
}

void TextWindow::Extend() {
  ThrowIfStopRequested();
  if (text_.size() > kMaxRecordBytes) throw TooLong(start());
  if (has_more_) has_more_ = stream_.Read(std::clamp(text_.size(), block_bytes_, 64 * kMiB), text_);
}

TextBlock TextWindow::Take(size_t size) {
  const std::string_view rest = text().substr(size);
  Buffer next(rest.size() + (has_more_ ? block_bytes_ : 0));
  next.Append(rest);
  TextBlock block = {std::exchange(text_, std::move(next)), start(),
                     stream_.position() - std::exchange(taken_bytes_, stream_.position())};
  block.text.Resize(size);
  line_ += CountLineBreaks(block.text.view());
  return block;
}

std::optional<TextBlock> TextWindow::TakeLines() {
  while (true) {
    const size_t searched = text_.size();
    Extend();
    if (!has_more_) return text().empty() ? std::nullopt : std::optional(Take(text().size()));
    const size_t last = text().substr(searched).rfind('\n');
    if (last != std::string_view::npos) return Take(searched + last + 1);
  }
}

uint64_t CountLineBreaks(std::string_view text) {
  uint64_t count = 0;
  for (size_t at = 0; at < text.size(); at += 64) {
    const size_t excess = at + 64 - std::min(at + 64, text.size());
    count += std::popcount(Match64(text.data() + at, '\n') << excess);
  }
  return count;
}

}  // namespace wharf::records
