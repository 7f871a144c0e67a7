#include "formats/hive_text/decoder.h"

#include <simdutf.h>

#include <algorithm>

#include "base/byte_scan.h"
#include "base/strings.h"
#include "formats/csv/tokenizer.h"
#include "formats/csv/verbatim_fields.h"
#include "types/convert.h"
#include "types/kernel.h"

namespace wharf::hive {
namespace {

constexpr Problem kOtherMembers{"has a struct with more or fewer members than its type",
                                "check --type and --item-separator"};
constexpr Problem kLineBreak{"has a line break, at which Hive ends the row", ""};
constexpr Problem kNullKey{"has a map with a NULL key", ""};
constexpr Problem kNotBase64{"has bytes that are not written as base64", "read it as a string"};

/// Ranges of some text, on their way to being a column.
class Pieces {
 public:
  size_t size() const { return begins_.size(); }

  void Add(uint32_t begin, uint32_t end, bool is_null = false) {
    begins_.push_back(begin);
    ends_.push_back(end);
    nulls_.push_back(static_cast<uint8_t>(is_null));
  }
  void AddNull() { Add(0, 0, true); }

  /// Gives `column` these rows.
  Column Of(Column column) const {
    column.size = size();
    column.begins = Copy(begins_, column);
    column.ends = Copy(ends_, column);
    column.nulls = Copy(nulls_, column);
    return column;
  }

 private:
  template <typename T>
  static const T* Copy(const std::vector<T>& values, Column& owner) {
    T* const copy = owner.Allocate<T>(values.size());
    std::ranges::copy(values, copy);
    return copy;
  }

  std::vector<uint32_t> begins_;
  std::vector<uint32_t> ends_;
  std::vector<uint8_t> nulls_;
};

class Decoder {
 public:
  Decoder(const Syntax& syntax, const ReadOptions& options) : syntax_(syntax), options_(options) {}

  Column Decode(const Column& written, const FieldType& type, size_t level,
                Findings& findings) const {
    const Column text = FindNulls(written);
    if (type.kind == Kind::kBinary) return DecodeBytes(Unescape(text), findings);
    if (!type.IsNested()) return Unescape(text);

    std::vector<Pieces> children(type.children.size());
    Column nested = type.kind == Kind::kStruct ? SplitStructs(text, level, children, findings)
                                               : SplitCollections(text, level, children);
    nested.type = type;
    for (size_t i = 0; i < children.size(); ++i) {
      Findings of_child;
      Column& child = nested.children.emplace_back(Decode(
          children[i].Of(text), type.children[i].type, Syntax::LevelInside(type, level), of_child));
      nested.type.children[i].type = child.type;
      if (type.kind == Kind::kMap && i == 0) {
        for (size_t row = 0; row < child.size; ++row) {
          if (child.IsNull(row)) of_child.Add(row, kNullKey);
        }
        child.nulls = nullptr;
      }
      BlameParents(nested, of_child, findings);
    }
    return nested;
  }

 private:
  Column FindNulls(Column text) const {
    if (options_.trim) {
      Pieces trimmed;
      for (size_t row = 0; row < text.size; ++row) {
        const std::string_view value = Trim(text.Text(row));
        const uint32_t begin = value.data() - text.Values<char>();
        trimmed.Add(begin, begin + value.size(), text.IsNull(row));
      }
      text = trimmed.Of(text);
    }
    Findings none;
    const std::string_view null_text = syntax_.null_text();
    return KeepValid(text, text.type, none, [&](size_t row) {
      const std::string_view value = text.Text(row);
      return value == null_text || std::ranges::contains(options_.null_markers, value) ? &kMissing
                                                                                       : nullptr;
    });
  }

  Column Unescape(const Column& text) const {
    if (!syntax_.escape()) return text;
    const csv::Dialect dialect = {.escape = syntax_.escape()};
    Findings none;
    return MapText(text, text.type, none, [&](size_t row, Buffer& out) {
      char* const room = out.Room(text.Length(row));
      out.EndAt(syntax_.is_of_table() ? UnescapeAsTable(text.Text(row), *dialect.escape, room)
                                      : csv::Unescape(text.Text(row), false, dialect, room));
      return nullptr;
    });
  }

  /// Hive knows fewer letters than the programs that write delimited text. Returns the end.
  char* UnescapeAsTable(std::string_view text, char escape, char* out) const {
    while (true) {
      const size_t plain = FindAny(text.data(), text.size(), escape);
      if (plain + 1 >= text.size()) return std::ranges::copy(text, out).out;
      out = std::ranges::copy(text.substr(0, plain), out).out;
      const char c = text[plain + 1];
      const bool is_break = syntax_.escapes_line_breaks() && (c == 'n' || c == 'r');
      *out++ = !is_break ? c : c == 'n' ? '\n' : '\r';
      text.remove_prefix(plain + 2);
    }
  }

  static Column DecodeBytes(const Column& text, Findings& findings) {
    return MapText(text, FieldType::Of(Kind::kBinary), findings, [&](size_t row, Buffer& out) {
      const std::string_view digits = text.Text(row);
      char* const bytes = out.Room(digits.size());
      const simdutf::result result = simdutf::base64_to_binary(digits.data(), digits.size(), bytes);
      if (result.error == simdutf::SUCCESS) out.EndAt(bytes + result.count);
      return result.error == simdutf::SUCCESS ? nullptr : &kNotBase64;
    });
  }

  /// The first `separator` from `at` on that is not escaped, else `end`.
  uint32_t Find(const Column& text, uint32_t at, uint32_t end, char separator) const {
    const char* const bytes = text.Values<char>();
    for (; at < end; at += 2) {
      at += FindAny(bytes + at, end - at, separator, syntax_.escape().value_or(separator));
      if (at == end || bytes[at] == separator) return at;
    }
    return end;
  }

  Column SplitStructs(const Column& text, size_t level, std::span<Pieces> members,
                      Findings& findings) const {
    const char separator = syntax_.Separator(level);
    Column structs({}, text.size);
    const auto split = [&](size_t row) {
      const uint32_t end = text.ends[row];
      uint32_t at = text.begins[row];
      bool has_all = true;
      for (Pieces& member : members) {
        has_all &= at <= end;
        const uint32_t next = Find(text, at, end, separator);
        member.Add(std::min(at, end), next);
        at = next + 1;
      }
      return has_all && at > end ? nullptr : &kOtherMembers;
    };
    RunKernel(text, structs, findings, split, [&](size_t) {
      for (Pieces& member : members) member.AddNull();
    });
    return structs;
  }

  /// A list has one child, and a map two.
  Column SplitCollections(const Column& text, size_t level, std::span<Pieces> children) const {
    const bool is_map = children.size() == 2;
    const char separator = syntax_.Separator(level);
    const char after_key = is_map ? syntax_.Separator(level + 1) : separator;
    Pieces collections;
    for (size_t row = 0; row < text.size; ++row) {
      const uint32_t first = children[0].size();
      const uint32_t end = text.ends[row];
      const bool has_items = !text.IsNull(row) && text.Length(row) > 0;
      for (uint32_t at = text.begins[row]; has_items && at <= end;) {
        const uint32_t next = Find(text, at, end, separator);
        const uint32_t key_end = is_map ? Find(text, at, next, after_key) : next;
        children[0].Add(at, key_end);
        if (is_map) children[1].Add(std::min(key_end + 1, next), next, key_end == next);
        at = next + 1;
      }
      collections.Add(first, children[0].size(), text.IsNull(row));
    }
    return collections.Of({});
  }

  const Syntax& syntax_;
  const ReadOptions& options_;
};

void FindLineBreaks(const Column& written, Findings& findings) {
  CheckEach(written, findings, [&](size_t row) {
    const std::string_view text = written.Text(row);
    return FindAny(text.data(), text.size(), '\n', '\r') < text.size() ? &kLineBreak : nullptr;
  });
}

}  // namespace

void DecodeFields(const Syntax& syntax, const ReadOptions& options, const Schema& schema,
                  std::span<const FieldType> bound_for, Batch& batch) {
  const Decoder decoder(syntax, options);
  csv::DecodeFields(schema, batch, [&](size_t index, const Column& written, Findings& findings) {
    if (syntax.is_of_table()) FindLineBreaks(written, findings);
    return decoder.Decode(written, bound_for.empty() ? FieldType() : bound_for[index], 1, findings);
  });
}

}  // namespace wharf::hive
