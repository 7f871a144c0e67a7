#pragma once

#include <optional>
#include <string>

#include "formats/text/text_stream.h"

namespace wharf::records {

/// A piece of a text file.
struct TextBlock {
  Buffer text;
  Place start;
  uint64_t source_bytes = 0;

  /// Throws unless it is UTF-8. Then calls `visit(text, number)` for each line that is not blank,
  /// and returns how many are.
  template <typename Visit>
  uint64_t ForEachLine(Visit visit) const {
    RequireUtf8(text.view(), '\n', start);
    uint64_t blank = 0;
    uint64_t number = start.line;
    for (std::string_view rest = text.view(); !rest.empty(); ++number) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(std::min(line.size() + 1, rest.size()));
      if (line.find_first_not_of(" \t\r") == std::string_view::npos) {
        ++blank;
      } else {
        visit(line, number);
      }
    }
    return blank;
  }
};

/// The text of a file that has been read and not yet taken.
class TextWindow {
 public:
  /// Passes over `ReadOptions::skip_lines`.
  TextWindow(const InputFile& file, const ReadOptions& options, size_t block_bytes,
             const Stretch& stretch = {});

  std::string_view text() const { return text_.view(); }
  /// Whether the file goes on after `text`.
  bool has_more() const { return has_more_; }
  Place start() const { return {name_, line_}; }
  /// Requires that only whole lines have been taken.
  std::optional<Bookmark> Tell() const { return stream_.Tell(text_.size(), line_); }

  /// Reads on, unless the window is past the limit for a record.
  void Extend();
  TextBlock Take(size_t size);
  /// Whole lines. Nothing at the end of the file.
  std::optional<TextBlock> TakeLines();

 private:
  std::string name_;
  size_t block_bytes_;
  TextStream stream_;
  Buffer text_;
  bool has_more_ = true;
  uint64_t line_ = 1;
  uint64_t taken_bytes_ = 0;
};

/// Of padded text.
uint64_t CountLineBreaks(std::string_view text);

}  // namespace wharf::records
