#include "connectors/mysql/row_format.h"

#include "base/byte_scan.h"
#include "base/strings.h"
#include "connectors/mysql/column_types.h"
#include "connectors/sql/table.h"
#include "formats/text/delimited_rows.h"
#include "types/kernel.h"
#include "types/render.h"

namespace wharf::mysql {
namespace {

/// The text that the server reads as the same value; bytes are in hexadecimal.
Column Spell(const Column& column) {
  Findings none;
  switch (column.type.kind) {
    case Kind::kBoolean:
      return Render(
          MapValues<int64_t>(column, FieldType::Integer(), none, [&](size_t row, int64_t& value) {
            value = column.Values<uint8_t>()[row];
            return nullptr;
          }));
    case Kind::kFloat:
      if (column.type.bits == 64) return Render(column);
      // The server reads a double first, and as one the short spelling of the largest float is too
      // large.
      return Render(
          MapValues<double>(column, FieldType::Float(), none, [&](size_t row, double& value) {
            value = static_cast<float>(column.Values<double>()[row]);
            return nullptr;
          }));
    case Kind::kInstant:
      return Render(column.As(FieldType::Clock(Kind::kTimestamp, column.type.scale)));
    case Kind::kBinary: {
      const Column text = Render(column);
      return MapText(text, text.type, none, [&](size_t row, Buffer& out) {
        out.Append(text.Text(row).substr(2));
        return nullptr;
      });
    }
    default:
      return Render(column);
  }
}

void AppendEscaped(std::string_view text, Buffer& out) {
  while (true) {
    const size_t plain = FindAny(text.data(), text.size(), '\\', '\'', '\n');
    out.Append(text.substr(0, plain));
    if (plain == text.size()) return;
    out.Append(text[plain] == '\n' ? "\\n" : text[plain] == '\'' ? "\\'" : "\\\\");
    text.remove_prefix(plain + 1);
  }
}

/// Each value as a literal, between `before` and `after`. Numbers are quoted too, so that the
/// server parses them for their column, as LOAD DATA does.
Column Literals(const Column& values, const TargetColumn& column, std::string_view before,
                std::string_view after) {
  const Column text = Spell(values);
  const std::string_view close = IsBitColumn(column) ? "" : "'";
  const std::string_view open = values.type.kind == Kind::kBinary ? "X'" : close;
  TextBuilder literals(text.type, text.size, text.size * 16);
  Buffer& out = literals.bytes();
  for (size_t row = 0; row < text.size; ++row) {
    out.Append(before);
    if (text.IsNull(row)) {
      out.Append("NULL");
    } else {
      out.Append(open);
      AppendEscaped(text.Text(row), out);
      out.Append(close);
    }
    out.Append(after);
    literals.EndRow();
  }
  return literals.Finish(Column());
}

}  // namespace

std::string RowFormat::Statement() const {
  if (transport == Transport::kInsert)
    return fmt::format("INSERT INTO {} ({}) VALUES ", table, SqlNames(NamesOf(columns)));
  std::vector<std::string> fields;
  std::vector<std::string> assignments;
  for (const TargetColumn& column : columns) {
    fields.push_back(SqlName(column.name));
    if (!IsBitColumn(column) && column.type.kind != Kind::kBinary) continue;
    const std::string variable = fmt::format("@v{}", fields.size());
    assignments.push_back(IsBitColumn(column)
                              ? fmt::format("{} = CAST({} AS UNSIGNED)", fields.back(), variable)
                              : fmt::format("{} = UNHEX({})", fields.back(), variable));
    fields.back() = variable;
  }
  return fmt::format("LOAD DATA LOCAL INFILE 'rows' INTO TABLE {} CHARACTER SET utf8mb4 ({}){}{}",
                     table, Join(fields, ", "), assignments.empty() ? "" : " SET ",
                     Join(assignments, ", "));
}

std::unique_ptr<BytesPart> RowFormat::Encode(std::span<const Column> values) const {
  std::vector<Column> texts;
  for (size_t i = 0; i < values.size(); ++i) {
    if (transport == Transport::kInsert) {
      texts.push_back(
          Literals(values[i], columns[i], i == 0 ? "(" : "", i + 1 == values.size() ? ")" : ""));
    } else {
      const bool is_free_text =
          values[i].type.kind == Kind::kString || values[i].type.kind == Kind::kJson;
      texts.push_back(is_free_text ? EscapeWithBackslashes(values[i]) : Spell(values[i]));
    }
  }
  return JoinRows(texts, transport == Transport::kInsert ? ',' : '\t', "\\N");
}

}  // namespace wharf::mysql
