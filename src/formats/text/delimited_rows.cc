#include "formats/text/delimited_rows.h"

#include <limits>
#include <ranges>

#include "base/byte_scan.h"
#include "types/kernel.h"

namespace wharf {
namespace {

/// The texts of more columns would leave the cache before they are joined.
constexpr size_t kColumnsAtOnce = 32;

struct Lines {
  Buffer bytes;
  std::vector<uint32_t> ends;
};

Lines Join(std::span<const Column> texts, char delimiter, std::string_view null_text) {
  struct Cells {
    const char* text;
    const uint32_t* begins;
    const uint32_t* ends;
    const uint8_t* nulls;
  };
  const size_t rows = texts.front().size;
  std::vector<Cells> columns;
  size_t size = 0;
  for (const Column& text : texts) {
    columns.push_back({text.Values<char>(), text.begins, text.ends, text.nulls});
    size += rows * (1 + (text.nulls == nullptr ? 0 : null_text.size()));
    for (size_t row = 0; row < rows; ++row) size += text.Length(row);
  }
  if (size > std::numeric_limits<uint32_t>::max()) {
    throw Error(Code::kLimit, "one batch of rows grew past 4 GiB of text");
  }

  Buffer null_cell;
  null_cell.Append(null_text);
  Buffer bytes(size);
  std::vector<uint32_t> row_ends(rows);
  char* out = bytes.data();
  for (size_t row = 0; row < rows; ++row) {
    for (const Cells& cells : columns) {
      const bool is_null = cells.nulls != nullptr && cells.nulls[row] != 0;
      const uint32_t begin = cells.begins[row];
      const size_t length = cells.ends[row] - begin;
      out = CopyPadded(out, is_null ? null_cell.data() : cells.text + begin,
                       is_null ? null_text.size() : length);
      *out++ = delimiter;
    }
    out[-1] = '\n';
    row_ends[row] = static_cast<uint32_t>(out - bytes.data());
  }
  bytes.EndAt(out);
  return {std::move(bytes), std::move(row_ends)};
}

/// The lines as texts, without their breaks.
Column AsTexts(Lines lines) {
  Column texts(FieldType::Of(Kind::kString), lines.ends.size());
  auto* begins = texts.Allocate<uint32_t>(texts.size);
  auto* ends = texts.Allocate<uint32_t>(texts.size);
  for (size_t row = 0; row < texts.size; ++row) {
    begins[row] = row == 0 ? 0 : lines.ends[row - 1];
    ends[row] = lines.ends[row] - 1;
  }
  texts.begins = begins;
  texts.ends = ends;
  texts.values = texts.Own(std::move(lines.bytes));
  return texts;
}

}  // namespace

std::unique_ptr<BytesPart> JoinRows(std::span<const Column> columns, char delimiter,
                                    std::string_view null_text,
                                    const std::function<Column(const Column&)>& spell) {
  const bool is_wide = columns.size() > 2 * kColumnsAtOnce;
  std::vector<Column> sections;
  std::vector<Column> texts;
  for (const Column& column : columns) {
    texts.push_back(spell(column));
    if (is_wide && texts.size() == kColumnsAtOnce) {
      sections.push_back(AsTexts(Join(texts, delimiter, null_text)));
      texts.clear();
    }
  }
  sections.append_range(std::views::as_rvalue(texts));
  Lines lines = Join(sections, delimiter, null_text);
  return std::make_unique<BytesPart>(columns.front().size, std::move(lines.bytes),
                                     std::move(lines.ends));
}

Column EscapeWithBackslashes(const Column& text) {
  Findings none;
  return MapText(text, text.type, none, [&](size_t row, Buffer& out) {
    for (std::string_view rest = text.Text(row);;) {
      const size_t plain = FindAny(rest.data(), rest.size(), '\\', '\t', '\n', '\r');
      out.Append(rest.substr(0, plain));
      if (plain == rest.size()) return nullptr;
      const char c = rest[plain];
      out.Append(c == '\t' ? "\\t" : c == '\n' ? "\\n" : c == '\r' ? "\\r" : "\\\\");
      rest.remove_prefix(plain + 1);
    }
  });
}

}  // namespace wharf
