#include "connectors/odbc/parameter.h"

#include <simdutf.h>

#include "types/render.h"

namespace wharf::odbc {
namespace {

template <typename BytesOf>
Column EncodeEach(const Column& column, BytesOf bytes_of) {
  TextBuilder encoded(FieldType::Of(Kind::kBinary), column.size, column.size * sizeof(double));
  for (size_t row = 0; row < column.size; ++row) {
    if (!column.IsNull(row)) encoded.bytes().Append(bytes_of(row));
    encoded.EndRow();
  }
  return encoded.Finish(column);
}

Column EncodeFixed(const Column& column, size_t width) {
  return EncodeEach(column, [&](size_t row) {
    return std::string_view(column.Values<char>() + row * width, width);
  });
}

Column EncodeWide(const Column& text) {
  std::u16string wide;
  return EncodeEach(text, [&](size_t row) {
    const std::string_view value = text.Text(row);
    if (wide.size() < value.size()) wide.resize(value.size());
    const size_t length =
        simdutf::convert_valid_utf8_to_utf16(value.data(), value.size(), wide.data());
    return std::string_view(reinterpret_cast<const char*>(wide.data()), length * sizeof(char16_t));
  });
}

}  // namespace

Parameter Parameter::AsText(const FieldType& type) {
  if (type.kind == Kind::kBinary) return {SQL_C_BINARY, SQL_VARBINARY};
  const bool is_ascii = type.kind != Kind::kNull && type.kind < Kind::kString;
  return is_ascii ? Parameter() : Parameter{SQL_C_WCHAR, SQL_WVARCHAR};
}

Column Parameter::Encode(const Column& column) const {
  switch (c_type) {
    case SQL_C_BINARY:
      return column;
    case SQL_C_DOUBLE:
      return EncodeFixed(column, sizeof(double));
    case SQL_C_BIT:
      return EncodeFixed(column, sizeof(uint8_t));
    case SQL_C_WCHAR:
      return EncodeWide(Render(column));
    default:
      return Render(column);
  }
}

}  // namespace wharf::odbc
