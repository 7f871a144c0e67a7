#include <algorithm>

#include "base/byte_scan.h"
#include "base/strings.h"
#include "formats/csv/csv_format.h"
#include "formats/csv/spreadsheet_safe.h"
#include "formats/text/delimited_rows.h"
#include "types/kernel.h"
#include "types/render.h"

namespace wharf {
namespace {

/// Quotes the texts that would not read back as they are. With `any_delimiter`, that includes
/// those which could mislead a reader that has to find the delimiter out.
Column QuoteWhereNeeded(const Column& text, char delimiter, bool any_delimiter) {
  const auto needs_quotes = [&](size_t row) {
    const std::string_view value = text.Text(row);
    // To PostgreSQL's COPY, a line of \. ends the data.
    return value.empty() || IsBlank(value.front()) ||
           FindAny(value.data(), value.size(), delimiter, '"', '\n', '\r') < value.size() ||
           (any_delimiter &&
            (value.starts_with("\xEF\xBB\xBF") || value.starts_with("sep=") || value == "\\." ||
             value.find_first_of(",;|\t") != std::string_view::npos));
  };
  size_t first = 0;
  while (first < text.size && (text.IsNull(first) || !needs_quotes(first))) ++first;
  if (first == text.size) return text;

  // Room for the usual case is made at once, so that long texts are not moved as the buffer grows.
  size_t usual = 4 * text.size;
  for (size_t row = 0; row < text.size; ++row) usual += text.Length(row) + text.Length(row) / 16;
  Findings none;
  return MapText(text, text.type, none, [&](size_t row, Buffer& out) {
    std::string_view rest = text.Text(row);
    char* at = out.Room(2 * rest.size() + 2 + std::exchange(usual, 0));
    if (row < first || !needs_quotes(row)) {
      out.EndAt(CopyPadded(at, rest.data(), rest.size()));
      return nullptr;
    }
    *at++ = '"';
    while (true) {
      const size_t plain = FindAny(rest.data(), rest.size(), '"');
      at = CopyPadded(at, rest.data(), plain);
      *at++ = '"';
      if (plain == rest.size()) break;
      *at++ = '"';
      rest.remove_prefix(plain + 1);
    }
    out.EndAt(at);
    return nullptr;
  });
}

Column WithDecimalComma(const Column& numbers) {
  Findings none;
  return MapText(numbers, numbers.type, none, [&](size_t row, Buffer& out) {
    const std::string_view number = numbers.Text(row);
    out.EndAt(std::ranges::replace_copy(number, out.Room(number.size()), '.', ',').out);
    return nullptr;
  });
}

class CsvWriter : public FileWriter {
 public:
  CsvWriter(Output output, std::span<const TargetColumn> columns, char delimiter,
            const WriteOptions& options)
      : output_(std::move(output)),
        delimiter_(delimiter),
        // Without a header any row may be the first, and a spreadsheet may cut at any separator.
        is_cautious_(columns.size() == 1 || options.no_header || options.spreadsheet_safe),
        decimal_comma_(options.decimal_comma) {
    if (options.byte_order_mark) output_("\xEF\xBB\xBF");
    if (options.no_header) return;
    std::vector<Column> names;
    for (const TargetColumn& column : columns) {
      Column name = Column::Repeated(FieldType::Of(Kind::kString), column.name, 1);
      if (options.spreadsheet_safe) name = DisarmFormulas(name);
      names.push_back(QuoteWhereNeeded(name, delimiter_, true));
    }
    output_(JoinRows(names, delimiter_, "")->All());
  }

  std::unique_ptr<Part> Encode(std::span<const Column> columns) const override {
    const bool can_be_in_any_value = !std::string_view(",;|\t").contains(delimiter_);
    return JoinRows(columns, delimiter_, "", [&](const Column& column) {
      const bool gets_comma = decimal_comma_ && column.type.IsNumber();
      Column text = gets_comma ? WithDecimalComma(Render(column)) : Render(column);
      if (column.type.kind >= Kind::kString || can_be_in_any_value ||
          (gets_comma && delimiter_ == ','))
        return QuoteWhereNeeded(text, delimiter_, is_cautious_);
      return text;
    });
  }

  void Write(const Part& part) override { output_(static_cast<const BytesPart&>(part).All()); }
  void Finish() override {}

 private:
  Output output_;
  char delimiter_;
  bool is_cautious_;
  bool decimal_comma_;
};

}  // namespace

TargetColumn CsvFormat::ColumnFor(const Field& field, const WriteOptions& options) const {
  FieldType type = field.type;
  if (type.IsNested()) type = FieldType::Of(Kind::kJson);
  if (type.IsClock()) type = FieldType::Clock(type.kind, 9);
  TargetColumn column = {.name = field.name, .type = type, .native_type = field.type.Name()};
  if (options.spreadsheet_safe && type.kind == Kind::kString) column.rewrite = DisarmFormulas;
  return column;
}

void CsvFormat::CheckOptions(const WriteOptions& options) const {
  if (options.delimiter == '"') throw Error(Code::kUsage, "--to-delimiter cannot be the quote");
}

std::unique_ptr<FileWriter> CsvFormat::Create(Output output, std::span<const TargetColumn> columns,
                                              const WriteOptions& options,
                                              size_t /*buffer_bytes*/) const {
  return std::make_unique<CsvWriter>(std::move(output), columns,
                                     options.delimiter.value_or(delimiter_), options);
}

}  // namespace wharf
