#include "connectors/powerbi/columns.h"

#include <simdutf.h>

#include <cfloat>
#include <cmath>

#include "base/strings.h"
#include "connectors/powerbi/limits.h"
#include "types/json_text.h"
#include "types/render.h"

namespace wharf::powerbi {
namespace {

/// Its decimal is a 64-bit count of ten-thousandths.
constexpr int kDecimalScale = 4;
constexpr int kDecimalWholeDigits = 14;

constexpr Problem kLongText{"is longer than the 4,000 characters that Power BI takes", ""};
constexpr Problem kExtreme{"is a number that Power BI does not take",
                           "make the column text with --type"};

void CheckLength(const Column& column, Findings& findings) {
  CheckEach(column, findings, [&](size_t row) {
    const std::string_view text = column.Text(row);
    const bool is_long =
        column.type.kind == Kind::kBinary
            ? simdutf::base64_length_from_binary(text.size()) > kMostTextUnits
            : text.size() > kMostTextUnits &&
                  simdutf::utf16_length_from_utf8(text.data(), text.size()) > kMostTextUnits;
    return is_long ? &kLongText : nullptr;
  });
}

void CheckInteger(const Column& column, Findings& findings) {
  CheckEach(column, findings, [values = column.Values<int64_t>()](size_t row) {
    return values[row] == INT64_MIN || values[row] == INT64_MAX ? &kExtreme : nullptr;
  });
}

void CheckFloat(const Column& column, Findings& findings) {
  CheckEach(column, findings, [values = column.Values<double>()](size_t row) {
    return std::abs(values[row]) < DBL_MAX ? nullptr : &kExtreme;
  });
}

std::string DataTypeOf(const FieldType& type) {
  if (type.IsDate()) return "DateTime";
  if (type.kind == Kind::kInteger) return "Int64";
  if (type.kind == Kind::kFloat) return "Double";
  if (type.kind == Kind::kBoolean) return "Boolean";
  const bool fits = type.IsNumber() && type.FitsDecimal() && type.scale <= kDecimalScale &&
                    type.precision - type.scale <= kDecimalWholeDigits;
  return fits ? "Decimal" : "String";
}

}  // namespace

TargetColumn NewColumn(const Field& field) {
  return OldColumn(field, DataTypeOf(field.type)).value_or(TargetColumn());
}

std::optional<TargetColumn> OldColumn(const Field& field, const std::string& data_type) {
  const auto column = [&](FieldType type, ValueCheck check = nullptr) {
    return TargetColumn{.name = field.name,
                        .type = std::move(type),
                        .native_type = data_type,
                        .nullable = field.nullable,
                        .check = std::move(check)};
  };
  const std::string name = LowerAscii(data_type);
  if (name == "int64") return column(FieldType::Integer(), CheckInteger);
  if (name == "double") return column(FieldType::Float(), CheckFloat);
  if (name == "boolean" || name == "bool") return column(FieldType::Of(Kind::kBoolean));
  if (name == "decimal")
    return column(FieldType::Decimal(kDecimalWholeDigits + kDecimalScale, kDecimalScale));
  // It keeps steps of 1/300 s, among which are all hundredths.
  if (name == "datetime") return column(FieldType::Clock(Kind::kTimestamp, 2));
  if (name != "string") return std::nullopt;
  return column(FieldType::Of(field.type.IsNested()              ? Kind::kJson
                              : field.type.kind == Kind::kBinary ? Kind::kBinary
                                                                 : Kind::kString),
                CheckLength);
}

Column EncodeRows(std::span<const Column> values, std::span<const TargetColumn> columns) {
  Column rows(FieldType::Of(Kind::kStruct), values.front().size);
  for (size_t i = 0; i < columns.size(); ++i) {
    const Kind kind = values[i].type.kind;
    rows.children.push_back(kind == Kind::kTimestamp ? RenderIso(values[i])
                            : kind == Kind::kJson    ? values[i].As(FieldType::Of(Kind::kString))
                                                     : values[i]);
    rows.type.children.push_back({columns[i].name, rows.children.back().type});
  }
  return RenderJson(rows);
}

}  // namespace wharf::powerbi
