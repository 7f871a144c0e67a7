#include "formats/text/text_stream.h"

#include <iconv.h>
#include <simdutf.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "base/strings.h"

namespace wharf {

void TextStream::CloseDecoder::operator()(void* decoder) const { iconv_close(decoder); }

TextStream::TextStream(std::shared_ptr<Input> input, const std::string& encoding,
                       const Stretch& stretch)
    : input_(std::move(input)), end_(stretch.end_offset) {
  std::array<char, 4> start{};
  const auto marked = simdutf::BOM::check_bom(start.data(), input_->ReadAt(0, start));
  position_ = stretch.from ? stretch.from->offset : simdutf::BOM::bom_byte_size(marked);
  std::string name = encoding;
  if (marked == simdutf::UTF16_LE) name = "UTF-16LE";
  if (marked == simdutf::UTF16_BE) name = "UTF-16BE";
  if (marked == simdutf::UTF32_LE) name = "UTF-32LE";
  if (marked == simdutf::UTF32_BE) name = "UTF-32BE";
  if (marked == simdutf::UTF8 || name.empty()) return;

  // A suffix such as //IGNORE would drop bytes in silence.
  name = ReplaceAll(ReplaceAll(LowerAscii(name), "latin-", "latin"), "utf8", "utf-8");
  iconv_t decoder = iconv_open("UTF-8", ReplaceAll(name, "/", "?").c_str());
  if (reinterpret_cast<intptr_t>(decoder) == -1) {
    throw Error(Code::kUsage, "{} is not a known encoding", Quoted(encoding))
        .Hint("give a name such as windows-1252, iso-8859-1, shift_jis or utf-16le");
  }
  decoder_.reset(decoder);
}

bool TextStream::Read(size_t count, Buffer& out) {
  if (decoder_ == nullptr) {
    char* const to = out.Room(count);
    const size_t read = input_->ReadAt(position_, {to, std::min(count, end_ - position_)});
    out.EndAt(to + read);
    position_ += read;
    return read == count;
  }
  count = std::max<size_t>(count, 16);
  Buffer encoded(count);
  const size_t read = input_->ReadAt(position_, {encoded.data(), count});
  char* from = encoded.data();
  size_t left = read;
  size_t room = 4 * read + 16;
  char* to = out.Room(room);
  const bool failed = iconv(decoder_.get(), &from, &left, &to, &room) == static_cast<size_t>(-1);
  const bool more = read == count;
  const bool invalid = failed && (errno == EILSEQ || !more);
  if (!more && !failed) iconv(decoder_.get(), nullptr, nullptr, &to, &room);
  out.EndAt(to);
  position_ += read - left;
  if (invalid) out.Append('\xFF');
  return more && !invalid;
}

void RequireUtf8(std::string_view text, char newline, Place start) {
  const simdutf::result result = simdutf::validate_utf8_with_errors(text.data(), text.size());
  if (result.error == simdutf::SUCCESS) return;
  start.line += std::ranges::count(text.substr(0, result.count), newline);
  throw Error(Code::kInvalidData, "has bytes that are not text in its encoding (UTF-8 by default)")
      .At(std::move(start))
      .Hint("name the file's encoding, as in --encoding windows-1252");
}

}  // namespace wharf
