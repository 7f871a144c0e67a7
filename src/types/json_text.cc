#include "types/json_text.h"

#include <fmt/format.h>
#include <simdutf.h>

#include <algorithm>

#include "base/strings.h"
#include "types/json_cursor.h"
#include "types/kernel.h"
#include "types/render.h"

namespace wharf {
namespace {

void AppendEscape(char c, Buffer& out) {
  constexpr std::string_view kShort = "\"\\\n\r\t";
  const size_t index = kShort.find(c);
  char* at = out.Room(6);
  *at++ = '\\';
  if (index == std::string_view::npos) {
    at = fmt::format_to(at, "u{:04x}", static_cast<int>(c));
  } else {
    *at++ = "\"\\nrt"[index];
  }
  out.EndAt(at);
}

void AppendEscaped(std::string_view padded, Buffer& out) {
  while (true) {
    const size_t plain = FindUnsafeInJson(padded.data(), padded.size());
    out.EndAt(CopyPadded(out.Room(plain), padded.data(), plain));
    if (plain == padded.size()) return;
    AppendEscape(padded[plain], out);
    padded.remove_prefix(plain + 1);
  }
}

template <typename Append>
Column BuildJson(const Column& column, Append append) {
  Findings none;
  return MapText(column, FieldType::Of(Kind::kJson), none, [&](size_t row, Buffer& out) {
    append(row, out);
    return nullptr;
  });
}

/// The values of a column, each ready to be copied into JSON.
class Values {
 public:
  explicit Values(const Column& column) {
    const Kind kind = column.type.kind;
    if (kind == Kind::kJson) {
      text_ = Rewritten(column, HasLineBreak, AppendCompactJson);
    } else if (column.type.IsNested()) {
      text_ = RenderJson(column);
    } else if (kind == Kind::kBinary) {
      text_ =
          BuildJson(column, [&](size_t row, Buffer& out) { AppendBase64(column.Text(row), out); });
    } else if (kind == Kind::kString || kind == Kind::kUntyped) {
      text_ = Rewritten(column, NeedsEscapes, AppendEscaped);
    } else if (kind == Kind::kFloat || kind == Kind::kBigDecimal) {
      text_ = Rewritten(Render(column), IsWord, AppendCompactJson);
    } else {
      text_ = Render(column);
    }
    const bool is_bare = kind == Kind::kJson || kind == Kind::kBoolean || column.type.IsNested() ||
                         column.type.IsNumber();
    quotes_ = is_bare ? 0 : 1;
  }

  /// At least what `Write` gives for all rows.
  size_t Bytes() const {
    size_t bytes = text_.size * kMostAdded;
    for (size_t row = 0; row < text_.size; ++row)
      bytes += text_.IsNull(row) ? 0 : text_.Length(row);
    return bytes;
  }

  [[gnu::always_inline]] char* Write(char* out, size_t row) const {
    if (text_.IsNull(row)) return std::ranges::copy(std::string_view("null"), out).out;
    *out = '"';
    out = CopyPadded(out + quotes_, text_.Values<char>() + text_.begins[row], text_.Length(row));
    *out = '"';
    return out + quotes_;
  }

  void Append(size_t row, Buffer& out) const {
    out.EndAt(Write(out.Room((text_.IsNull(row) ? 0 : text_.Length(row)) + kMostAdded), row));
  }

  void AppendAsKey(size_t row, Buffer& out) const {
    if (text_.IsNull(row)) return out.Append("\"null\"");
    if (quotes_ != 0 || text_.Text(row).starts_with('"')) return Append(row, out);
    AppendJsonString(text_.Text(row), out);
  }

 private:
  static constexpr size_t kMostAdded = 4;

  static bool HasLineBreak(std::string_view text) {
    return FindAny(text.data(), text.size(), '\n', '\r') < text.size();
  }
  static bool NeedsEscapes(std::string_view text) {
    return FindUnsafeInJson(text.data(), text.size()) < text.size();
  }
  static bool IsWord(std::string_view text) { return !IsDigit(text.back()); }

  static void AppendBase64(std::string_view bytes, Buffer& out) {
    char* const at = out.Room(simdutf::base64_length_from_binary(bytes.size()));
    out.EndAt(at + simdutf::binary_to_base64(bytes.data(), bytes.size(), at));
  }

  /// `text` itself, unless some value `needs` to be written anew.
  template <typename Needs, typename Rewrite>
  [[gnu::always_inline]] static Column Rewritten(const Column& text, Needs needs, Rewrite rewrite) {
    size_t first = 0;
    while (first < text.size && (text.IsNull(first) || !needs(text.Text(first)))) ++first;
    if (first == text.size) return text;
    return BuildJson(text, [&](size_t row, Buffer& out) { rewrite(text.Text(row), out); });
  }

  Column text_;
  int quotes_;
};

/// Writes the rows of a struct as objects.
class Objects {
 public:
  Objects(const Column& structs, std::string_view before, std::string_view after)
      : rows_(structs.size) {
    Buffer next;
    next.Append(before);
    next.Append('{');
    for (size_t i = 0; i < structs.children.size(); ++i) {
      if (i > 0) next.Append(',');
      AppendJsonString(structs.type.children[i].name, next);
      next.Append(':');
      members_.push_back({std::exchange(next, {}), Values(structs.children[i])});
    }
    next.Append('}');
    next.Append(after);
    end_ = std::move(next);
  }

  size_t Bytes() const {
    size_t bytes = rows_ * end_.size();
    for (const Member& member : members_)
      bytes += rows_ * member.start.size() + member.values.Bytes();
    return bytes;
  }

  char* Write(char* out, size_t row) const {
    for (const Member& member : members_)
      out = member.values.Write(CopyPadded(out, member.start.data(), member.start.size()), row);
    return CopyPadded(out, end_.data(), end_.size());
  }

 private:
  struct Member {
    Buffer start;
    Values values;
  };

  size_t rows_;
  std::vector<Member> members_;
  Buffer end_;
};

Column RenderStructs(const Column& column) {
  const Objects objects(column, "", "");
  TextBuilder text(FieldType::Of(Kind::kJson), column.size, objects.Bytes());
  for (size_t row = 0; row < column.size; ++row) {
    if (!column.IsNull(row)) text.bytes().EndAt(objects.Write(text.bytes().Room(0), row));
    text.EndRow();
  }
  return text.Finish(column);
}

Column RenderCollections(const Column& column) {
  const bool is_map = column.type.kind == Kind::kMap;
  const std::vector<uint32_t> used = column.ElementsInUse();
  std::vector<Values> children;
  children.reserve(column.children.size());
  for (const Column& child : column.children) children.emplace_back(child.Take(used));
  size_t element = 0;
  return BuildJson(column, [&](size_t row, Buffer& out) {
    out.Append(is_map ? '{' : '[');
    for (size_t i = 0; i < column.Length(row); ++i, ++element) {
      if (i > 0) out.Append(',');
      if (is_map) {
        children.front().AppendAsKey(element, out);
        out.Append(':');
      }
      children.back().Append(element, out);
    }
    out.Append(is_map ? '}' : ']');
  });
}

/// The length of the string that `json` starts with, with its quotes.
size_t StringLength(std::string_view json) {
  for (size_t at = 1; at < json.size(); at += 2) {
    at += FindAny(json.data() + at, json.size() - at, '"', '\\');
    if (at < json.size() && json[at] == '"') return at + 1;
  }
  return json.size();
}

}  // namespace

Column RenderJson(const Column& column) {
  if (column.type.kind == Kind::kJson) return column;
  if (column.type.kind == Kind::kNull)
    return Column::AllNull(FieldType::Of(Kind::kJson), column.size);
  if (column.type.kind == Kind::kStruct) return RenderStructs(column);
  if (column.type.IsNested()) return RenderCollections(column);
  const Values values(column);
  return BuildJson(column, [&](size_t row, Buffer& out) { values.Append(row, out); });
}

Buffer JoinJsonObjects(const Column& structs, std::string_view before, std::string_view after) {
  const Objects objects(structs, before, after);
  Buffer bytes(objects.Bytes());
  char* out = bytes.data();
  for (size_t row = 0; row < structs.size; ++row) out = objects.Write(out, row);
  bytes.EndAt(out);
  return bytes;
}

void AppendJsonString(std::string_view text, Buffer& out) {
  out.Append('"');
  for (const char c : text) {
    c == '"' || c == '\\' || static_cast<unsigned char>(c) < ' ' ? AppendEscape(c, out)
                                                                 : out.Append(c);
  }
  out.Append('"');
}

void AppendPaddedJsonString(std::string_view text, Buffer& out) {
  out.Append('"');
  AppendEscaped(text, out);
  out.Append('"');
}

void AppendCompactJson(std::string_view json, Buffer& out) {
  while (!json.empty()) {
    size_t kept = FindAny(json.data(), json.size(), '"', ' ', '\n', '\r', '\t', 'N', 'I');
    if (kept < json.size() && json[kept] == '"') kept += StringLength(json.substr(kept));
    const bool is_negative = kept > 0 && json[kept - 1] == '-';
    out.EndAt(CopyPadded(out.Room(kept), json.data(), kept));
    json.remove_prefix(kept);
    if (json.starts_with('N') || json.starts_with('I')) {
      const std::string_view word = json.starts_with('N') ? "NaN" : "Infinity";
      out.Resize(out.size() - static_cast<size_t>(is_negative));
      out.Append(fmt::format("\"{}{}\"", is_negative ? "-" : "", word));
      json.remove_prefix(std::min(word.size(), json.size()));
    }
    while (!json.empty() && IsJsonSpace(json.front())) json.remove_prefix(1);
  }
}

bool IsJson(std::string_view text, JsonCursor& cursor) {
  cursor.Start(text);
  JsonToken value;
  return cursor.ReadValue(value) && cursor.AtEnd() && !cursor.oddities().has_half_character &&
         !cursor.oddities().has_non_finite;
}

bool IsJson(std::string_view text) {
  Buffer padded;
  padded.Append(text);
  JsonCursor cursor(SIZE_MAX);
  return IsJson(padded.view(), cursor);
}

}  // namespace wharf
