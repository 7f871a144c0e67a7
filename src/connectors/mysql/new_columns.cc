#include "connectors/mysql/new_columns.h"

#include <fmt/format.h>

#include <algorithm>

#include "connectors/mysql/column_types.h"

namespace wharf::mysql {
namespace {

constexpr int kMostDigits = 65;
constexpr int kMostPlaces = 30;
constexpr size_t kIndexBytes = 3072;

/// Empty if no DECIMAL holds every value.
std::string DecimalFor(const FieldType& type) {
  if (type.bits == 64) return "bigint unsigned";
  const int places = std::max(type.scale, 0);
  const int digits = std::max(type.precision - type.scale, 0) + places;
  if (type.precision == 0 || digits > kMostDigits || places > kMostPlaces) return "";
  return fmt::format("decimal({},{})", digits, places);
}

/// Whether JSON's numbers could lose digits of it.
bool HoldsDecimal(const FieldType& type) {
  return type.kind == Kind::kDecimal || type.kind == Kind::kBigDecimal ||
         std::ranges::any_of(type.children,
                             [](const Field& child) { return HoldsDecimal(child.type); });
}

/// Empty for what is kept as text.
std::string TypeOtherThanText(const Field& field, size_t key_bytes) {
  const FieldType& type = field.type;
  switch (type.kind) {
    case Kind::kBoolean:
      return "tinyint(1)";
    case Kind::kInteger:
      return fmt::format("{}int{}",
                         type.bits == 8    ? "tiny"
                         : type.bits == 16 ? "small"
                         : type.bits == 32 ? ""
                                           : "big",
                         type.is_unsigned ? " unsigned" : "");
    case Kind::kFloat:
      return type.bits == 64 ? "double" : "float";
    case Kind::kDecimal:
    case Kind::kBigDecimal:
      return DecimalFor(type);
    case Kind::kDate:
      return "date";
    case Kind::kTime:
      return "time(6)";
    case Kind::kTimestamp:
    case Kind::kInstant:
      return "datetime(6)";
    case Kind::kBinary:
      return field.is_key ? fmt::format("varbinary({})", key_bytes) : "longblob";
    default:
      return (type.kind == Kind::kJson || type.IsNested()) && !field.is_key && !HoldsDecimal(type)
                 ? "json"
                 : "";
  }
}

}  // namespace

std::string_view ExactCollation(bool is_mariadb) {
  return is_mariadb ? "utf8mb4_nopad_bin" : "utf8mb4_0900_bin";
}

TargetColumn NewColumn(const Field& field, size_t key_columns, bool is_mariadb) {
  const size_t key_bytes = kIndexBytes / std::max<size_t>(key_columns, 1);
  NativeType native = {.declared = TypeOtherThanText(field, key_bytes)};
  const bool is_text = native.declared.empty();
  if (is_text) {
    native = {field.type.kind == Kind::kUuid ? "char(36)"
              : field.is_key                 ? fmt::format("varchar({})", key_bytes / 4)
                                             : "longtext",
              "utf8mb4", std::string(ExactCollation(is_mariadb))};
  }
  if (field.type.kind == Kind::kInstant) native.comment = kUtcComment;
  TargetColumn column = DescribeColumn(field.name, native);
  column.nullable = field.nullable;
  if (!native.comment.empty()) column.native_type += fmt::format(" COMMENT '{}'", native.comment);
  // It stays a number, so that nothing orders it as text.
  if (is_text && field.type.kind == Kind::kBigDecimal) column.type = field.type;
  return column;
}

}  // namespace wharf::mysql
