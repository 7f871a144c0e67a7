#include "connectors/sql/text_rows.h"

#include "connectors/sql/lanes.h"
#include "types/convert.h"
#include "types/render.h"

namespace wharf {
namespace {

FieldType TypeInTransit(const FieldType& type, BytesAs bytes_as) {
  if (type.kind == Kind::kString || type.kind == Kind::kJson) return FieldType::Of(Kind::kString);
  const bool is_raw = type.kind == Kind::kBinary && bytes_as == BytesAs::kThemselves;
  return FieldType::Of(is_raw ? Kind::kBinary : Kind::kUntyped);
}

/// The engine would read a time without an offset in the user's zone.
Column WithOffsets(const Column& text, const Column& instants) {
  const Column rendered = Render(instants);
  TextBuilder mixed(text.type, text.size, 0);
  for (size_t row = 0; row < text.size; ++row) {
    mixed.bytes().Append(rendered.IsNull(row) ? text.Text(row) : rendered.Text(row));
    mixed.EndRow();
  }
  return mixed.Finish(text);
}

Column Typed(const Column& text, const FieldType& type) {
  if (text.type.kind == Kind::kBinary) return text;
  Findings findings;
  Column values =
      Convert(text, type.IsClock() ? FieldType::Clock(type.kind, 9) : type, {}, findings);
  if (findings.invalid.empty()) return values;
  return type.kind == Kind::kInstant ? WithOffsets(text, values) : text;
}

}  // namespace

TextRows::TextRows(std::span<const FieldType> types) : columns_(types.begin(), types.end()) {}

void TextRows::Add(std::span<const std::optional<std::string_view>> row) {
  constexpr size_t kBytesBesideText = 8;
  for (size_t i = 0; i < columns_.size(); ++i) {
    ColumnBuilder& column = columns_[i];
    const std::string_view text = row[i].value_or("");
    if (text.size() > kMaxFieldBytes) throw Error(Code::kLimit, "a value is larger than 256 MiB");
    column.nulls.Append(static_cast<char>(!row[i]));
    column.values.Append(text);
    column.EndRange(column.values.size());
    bytes_ += text.size() + kBytesBesideText;
  }
}

std::vector<Column> TextRows::Finish() {
  std::vector<Column> texts;
  Findings none;
  texts.reserve(columns_.size());
  for (ColumnBuilder& column : columns_) texts.push_back(column.Finish(none));
  bytes_ = 0;
  return texts;
}

std::unique_ptr<Scan> ScanTextRows(const Reading& reading, BytesAs bytes_as,
                                   std::function<void(const RowReader&)> query) {
  std::vector<FieldType> types;
  std::vector<FieldType> in_transit;
  for (const size_t index : reading.columns) {
    types.push_back(reading.selection.columns[index].field.type);
    in_transit.push_back(TypeInTransit(types.back(), bytes_as));
  }
  return ScanInLanes(reading.name, 1, 1,
                     [types, in_transit, batch_bytes = reading.batch_bytes,
                      query = std::move(query)](size_t, size_t, const BlockSink& send) {
                       TextRows rows(in_transit);
                       const auto flush = [&] {
                         send({rows.rows(), rows.bytes(), [types, columns = rows.Finish()] mutable {
                                 for (size_t i = 0; i < types.size(); ++i)
                                   columns[i] = Typed(columns[i], types[i]);
                                 return std::move(columns);
                               }});
                       };
                       query([&](auto row) {
                         rows.Add(row);
                         if (rows.bytes() >= batch_bytes) flush();
                       });
                       if (rows.rows() > 0) flush();
                     });
}

}  // namespace wharf
