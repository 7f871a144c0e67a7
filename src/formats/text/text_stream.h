#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/buffer.h"
#include "formats/format.h"

namespace wharf {

/// A text file from start to end, as UTF-8 and without its byte-order mark.
///
/// Bytes that are not text are passed on as invalid UTF-8. The reader, which knows the lines,
/// finds them with `RequireUtf8`.
class TextStream {
 public:
  /// A byte-order mark overrides `encoding`; with neither, the text is UTF-8.
  TextStream(std::shared_ptr<Input> input, const std::string& encoding,
             const Stretch& stretch = {});

  /// Appends about `count` bytes. False once the end of the file has been reached.
  bool Read(size_t count, Buffer& out);
  /// The bytes of the file that have been used.
  uint64_t position() const { return position_; }
  /// The place that is `unread` bytes back, at the start of `line`. Nothing if the text is decoded.
  std::optional<Bookmark> Tell(size_t unread, uint64_t line) const {
    if (decoder_ != nullptr) return std::nullopt;
    return Bookmark{position_ - unread, line, position_ - unread};
  }

 private:
  struct CloseDecoder {
    void operator()(void* decoder) const;
  };

  std::shared_ptr<Input> input_;
  std::unique_ptr<void, CloseDecoder> decoder_;
  uint64_t position_ = 0;
  uint64_t end_;
};

/// Throws an error that names the line unless `text` is UTF-8. `start` is where `text` begins.
void RequireUtf8(std::string_view text, char newline, Place start);

}  // namespace wharf
