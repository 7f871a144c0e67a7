#pragma once

// Cells and shared strings are nearly all of a workbook, and very regular. This reads them in
// blocks that threads can take, which a general parser cannot do.

#include <string>
#include <string_view>

#include "base/buffer.h"
#include "base/error.h"

namespace wharf::xlsx {

constexpr std::string_view kBrokenXml = "its XML is not well formed";
constexpr std::string_view kDeclaresEntities =
    "its XML has a DOCTYPE, which could declare entities";

Error DamagedPart(std::string_view fault, const std::string& part);

struct Tag {
  /// With its colon.
  std::string_view prefix;
  std::string_view name;
  bool opens = false;
  /// An empty element does both.
  bool closes = false;
  /// The attributes for a reference, a style and a type.
  std::string_view r, s, t;
};

/// The length of the comment, instruction or CDATA section that `text` starts with; npos if it does
/// not end there. Throws for a DOCTYPE.
size_t LengthOfAside(std::string_view text, const std::string& part);

/// Steps through padded XML that does not end inside a tag. What breaks the grammar throws.
class XmlCursor {
 public:
  XmlCursor(std::string_view text, const std::string& part) : rest_(text), part_(part) {}

  /// Passes over text. False at the end.
  bool Next(Tag& tag);
  /// Reads the next child of the element called `parent` that is open; false once that closes.
  bool NextChild(std::string_view parent, Tag& child);
  /// Moves past the end of `element`, whose tag has just been read. So do the next two.
  void Skip(const Tag& element);
  /// For an element that holds only text.
  void AppendText(const Tag& element, Buffer& out);
  /// For a string item: its text or its runs, without phonetic hints, and with _xHHHH_ resolved.
  void AppendString(const Tag& element, Buffer& out);

  [[noreturn]] void Fail(std::string_view fault = kBrokenXml) const;

 private:
  void ReadTag(Tag& tag);
  std::string_view TakeAside();
  void AppendReference(Buffer& out);

  std::string_view rest_;
  const std::string& part_;
};

/// Resolves _xHHHH_ in what `text` holds from `begin` on. Half a surrogate pair stays as written.
void ResolveEscapes(Buffer& text, size_t begin);

/// The UTF-16 unit of the _xHHHH_ that `text` starts with, or -1.
int EscapedUnit(std::string_view text);

}  // namespace wharf::xlsx
