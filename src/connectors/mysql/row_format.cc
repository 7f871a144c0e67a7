#include "connectors/mysql/row_format.h"

#include "base/strings.h"
#include "connectors/mysql/column_types.h"
#include "connectors/mysql/parameters.h"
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

}  // namespace

std::string RowFormat::Statement(size_t rows) const {
  if (transport == Transport::kInsert) {
    const std::string row = "(" + Join(std::vector<std::string>(columns.size(), "?"), ",") + ")";
    return fmt::format("INSERT INTO {} ({}) VALUES {}", table, SqlNames(NamesOf(columns)),
                       Join(std::vector(rows, row), ","));
  }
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
  if (transport == Transport::kInsert) return EncodeParameters(values);
  return JoinRows(values, '\t', "\\N", [](const Column& column) {
    const bool is_free_text = column.type.kind == Kind::kString || column.type.kind == Kind::kJson;
    return is_free_text ? EscapeWithBackslashes(column) : Spell(column);
  });
}

}  // namespace wharf::mysql
