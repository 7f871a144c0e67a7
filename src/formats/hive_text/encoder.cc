#include "formats/hive_text/encoder.h"

#include <simdutf.h>

#include "base/byte_scan.h"
#include "types/convert.h"
#include "types/kernel.h"
#include "types/render.h"

namespace wharf::hive {
namespace {

constexpr std::string_view kUseEscapes = "pass --to-escape '\\', if the table is ESCAPED BY that";
constexpr Problem kHoldsSeparator{"holds a separator or a line break of Hive text", kUseEscapes};
constexpr Problem kSpellsNull{"is the text \\N, which Hive reads as NULL", kUseEscapes};
constexpr std::string_view kUseOtherTable =
    "use a table that escapes separators and line breaks, as a new one does, or another format";
constexpr Problem kBreaksTable{"holds a separator or a line break that the table cannot escape",
                               kUseOtherTable};
constexpr Problem kSpellsTablesNull{"is the text that stands for NULL in the table",
                                    kUseOtherTable};
constexpr Problem kLoneItem{
    "has a list or struct whose only item is NULL or empty, which Hive text cannot tell from no "
    "value or no items",
    "write another format, such as ORC or Parquet"};

FieldType Text() { return FieldType::Of(Kind::kString); }

/// Whether the text of a flat value can hold what must be escaped.
bool CanMislead(const Syntax& syntax, const FieldType& type) {
  const auto is_harmless = [](char c) { return c < ' ' || std::string_view(",;|\\").contains(c); };
  return type.kind == Kind::kString || syntax.null_text() != kUsualNull ||
         type.kind == Kind::kJson || !is_harmless(syntax.Separator(0)) ||
         !is_harmless(syntax.escape().value_or('\\'));
}

Column EncodeBytes(const Column& bytes) {
  Findings none;
  return MapText(bytes, Text(), none, [&](size_t row, Buffer& out) {
    const std::string_view value = bytes.Text(row);
    char* const digits = out.Room(simdutf::base64_length_from_binary(value.size()));
    out.EndAt(digits + simdutf::binary_to_base64(value.data(), value.size(), digits));
    return nullptr;
  });
}

/// Finds the first byte of a text at `level` that must be escaped.
auto PlainLength(const Syntax& syntax, size_t level) {
  return [level, separators = syntax.Enclosing(level),
          escape = syntax.escape().value_or('\n')](std::string_view value) {
    const size_t length = FindAny(value.data(), value.size(), separators[0], '\n', '\r', escape);
    return level == 1 ? length
                      : std::min(length, value.substr(0, length).find_first_of(separators));
  };
}

/// Without an escape, objects to the texts that need one.
Column KeepPlain(const Syntax& syntax, const Column& text, size_t level, Findings& findings) {
  const auto plain_length = PlainLength(syntax, level);
  return KeepValid(text, text.type, findings, [&](size_t row) -> const Problem* {
    const std::string_view value = text.Text(row);
    if (value == syntax.null_text())
      return syntax.is_of_table() ? &kSpellsTablesNull : &kSpellsNull;
    if (plain_length(value) == value.size()) return nullptr;
    return syntax.is_of_table() ? &kBreaksTable : &kHoldsSeparator;
  });
}

/// Escapes the texts at `level`.
Column Protect(const Syntax& syntax, const Column& text, size_t level, Findings& findings) {
  if (!syntax.escape()) return KeepPlain(syntax, text, level, findings);
  const char escape = syntax.escape().value_or('\n');
  const auto plain_length = PlainLength(syntax, level);
  return MapText(text, text.type, findings, [&](size_t row, Buffer& out) -> const Problem* {
    std::string_view rest = text.Text(row);
    if (rest == syntax.null_text()) {
      if (rest != kUsualNull) return &kSpellsTablesNull;
      if (escape != '\\') out.Append(escape);
    }
    while (true) {
      const size_t plain = plain_length(rest);
      out.EndAt(CopyPadded(out.Room(plain), rest.data(), plain));
      if (plain == rest.size()) return nullptr;
      const char c = rest[plain];
      if ((c == '\n' || c == '\r') && !syntax.escapes_line_breaks()) return &kBreaksTable;
      out.Append(escape);
      out.Append(c == '\n' ? 'n' : c == '\r' ? 'r' : c);
      rest.remove_prefix(plain + 1);
    }
  });
}

/// Sees that the nested value which `out` has from `start` on is not read as empty or as NULL.
const Problem* CheckCollection(const Syntax& syntax, const FieldType& type, bool has_items,
                               size_t start, Buffer& out) {
  const std::string_view written = out.view().substr(start);
  if (written != syntax.null_text()) return has_items && written.empty() ? &kLoneItem : nullptr;
  if (!has_items && type.kind != Kind::kStruct) return &kSpellsTablesNull;
  // Hive reads as NULL what it cannot parse, so where that is no text, NULL has a second spelling.
  if (type.children[0].type.kind >= Kind::kString || syntax.Separator(0) == ' ') return &kLoneItem;
  out.Resize(start);
  out.Append(' ');
  return nullptr;
}

Column Encode(const Syntax& syntax, const Column& column, size_t level, Findings& findings) {
  const FieldType& type = column.type;
  if (!type.IsNested()) {
    const Column text = type.kind == Kind::kBinary ? EncodeBytes(column) : Render(column);
    return CanMislead(syntax, type) ? Protect(syntax, text, level, findings) : text;
  }
  const bool is_struct = type.kind == Kind::kStruct;
  const char separator = syntax.Separator(level);
  const char between_children = type.kind == Kind::kMap ? syntax.Separator(level + 1) : separator;
  std::vector<Column> children;
  for (const Column& child : column.children) {
    Findings of_child;
    children.push_back(Encode(syntax, child, Syntax::LevelInside(type, level), of_child));
    BlameParents(column, of_child, findings);
  }
  return MapText(column, Text(), findings, [&](size_t row, Buffer& out) -> const Problem* {
    const size_t start = out.size();
    const size_t begin = is_struct ? row : column.begins[row];
    const size_t end = is_struct ? row + 1 : column.ends[row];
    for (size_t item = begin; item < end; ++item) {
      if (item > begin) out.Append(separator);
      for (const Column& child : children) {
        if (&child != children.data()) out.Append(between_children);
        out.Append(child.IsNull(item) ? syntax.null_text() : child.Text(item));
      }
    }
    return CheckCollection(syntax, type, !is_struct && end > begin, start, out);
  });
}

}  // namespace

Column EncodeField(const Syntax& syntax, const Column& column, Findings& findings) {
  return Encode(syntax, column, 1, findings);
}

bool NeedsCheck(const Syntax& syntax, const FieldType& type) {
  const bool escapes_all =
      syntax.escape() && syntax.escapes_line_breaks() && syntax.null_text() == kUsualNull;
  return type.IsNested() || (!escapes_all && CanMislead(syntax, type));
}

}  // namespace wharf::hive
