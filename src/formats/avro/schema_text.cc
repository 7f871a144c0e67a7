#include "formats/avro/schema_text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <set>

#include "base/strings.h"
#include "formats/avro/schema.h"
#include "formats/stored_values.h"

namespace wharf::avro {
namespace {

using Json = nlohmann::ordered_json;

FieldType StorableType(const FieldType& type, bool is_declared) {
  switch (type.kind) {
    case Kind::kInteger:
      return is_declared && type.bits + static_cast<int>(type.is_unsigned) <= 32
                 ? type
                 : FieldType::Integer();
    case Kind::kFloat:
      return is_declared ? type : FieldType::Float();
    case Kind::kDecimal:
    case Kind::kBigDecimal:
      if (is_declared && type.precision > 0 && !type.free_scale && !type.is_unsigned) return type;
      return FieldType::Of(Kind::kString);
    case Kind::kTime:
      return FieldType::Clock(type.kind, type.scale <= 3 ? 3 : 6);
    case Kind::kTimestamp:
    case Kind::kInstant:
      return TickType(type);
    default:
      break;
  }
  FieldType storable = type;
  for (Field& child : storable.children) child.type = StorableType(child.type, false);
  if (type.kind == Kind::kMap) storable.children[0].type = FieldType::Of(Kind::kString);
  return storable;
}

/// Letters, digits and underscores, and no digit first.
std::string ValidName(std::string_view name) {
  std::string valid = name.empty() || IsDigit(name.front()) ? "_" : "";
  for (const char c : name) {
    if (static_cast<uint8_t>(c) >= 0x80) {
      valid += fmt::format("x{:02X}", static_cast<uint8_t>(c));
    } else {
      valid += IsLetter(c) || IsDigit(c) ? c : '_';
    }
  }
  return valid;
}

Json Logical(std::string_view type, std::string_view logical) {
  return {{"type", type}, {"logicalType", logical}};
}

class Describer {
 public:
  explicit Describer(bool for_hive = false) : for_hive_(for_hive) {}

  Json Record(const Schema& fields) {
    Json record = {{"type", "record"},
                   {"name", records_ == 0 ? "Row" : fmt::format("Record{}", records_)},
                   {"fields", Json::array()}};
    ++records_;
    // Names that are valid as they stand go first.
    std::multiset<std::string> taken;
    for (const Field& field : fields) taken.insert(field.name);
    for (const Field& field : fields) {
      const std::string valid = ValidName(field.name);
      taken.erase(taken.find(field.name));
      std::string name = valid;
      for (int number = 2; taken.contains(name); ++number)
        name = fmt::format("{}_{}", valid, number);
      taken.insert(name);
      Json described = {{"name", name}, {"type", Type(field.type, field.nullable)}};
      if (field.nullable) described["default"] = nullptr;
      if (name != field.name) described["doc"] = described[kOriginalName] = field.name;
      record["fields"].push_back(std::move(described));
    }
    return record;
  }

  Json Type(const FieldType& type, bool nullable) {
    if (nullable && type.kind != Kind::kNull) return Json::array({"null", Type(type, false)});
    const std::string_view unit = type.scale == 3 ? "millis" : type.scale == 6 ? "micros" : "nanos";
    switch (type.kind) {
      case Kind::kNull:
        return "null";
      case Kind::kBoolean:
        return "boolean";
      case Kind::kInteger:
        return type.bits == 64 ? "long" : "int";
      case Kind::kFloat:
        return type.bits == 64 ? "double" : "float";
      case Kind::kDecimal:
      case Kind::kBigDecimal: {
        Json decimal = Logical("bytes", "decimal");
        decimal.update({{"precision", type.precision}, {"scale", type.scale}});
        return decimal;
      }
      case Kind::kDate:
        return Logical("int", "date");
      case Kind::kTime:
        return Logical(type.scale == 3 ? "int" : "long", fmt::format("time-{}", unit));
      case Kind::kTimestamp:
        return Logical("long", fmt::format("{}timestamp-{}", for_hive_ ? "" : "local-", unit));
      case Kind::kInstant:
        return Logical("long", fmt::format("timestamp-{}", unit));
      case Kind::kUuid:
        return Logical("string", "uuid");
      case Kind::kBinary:
        return "bytes";
      case Kind::kList:
        return {{"type", "array"}, {"items", Type(type.children[0].type, true)}};
      case Kind::kMap:
        return {{"type", "map"}, {"values", Type(type.children[1].type, true)}};
      case Kind::kStruct: {
        Schema members = type.children;
        for (Field& member : members) member.nullable = true;
        return Record(members);
      }
      default:
        if (!for_hive_ || type.precision == 0) return "string";
        return {{"type", "string"}, {"logicalType", "varchar"}, {"maxLength", type.precision}};
    }
  }

 private:
  bool for_hive_;
  int records_ = 0;
};

}  // namespace

TargetColumn ColumnFor(const Field& field) {
  const FieldType type = StorableType(field.type, field.is_declared);
  std::string native = type.Name();
  if (!type.IsNested() && !type.IsNumber()) {
    const Json described = Describer().Type(type, false);
    native = described.is_object() ? described["logicalType"] : described;
  } else if (type.bits != 0) {
    native = Describer().Type(type, false);
  }
  return {.name = field.name,
          .type = type,
          .native_type = native,
          .nullable = field.nullable,
          .check = CheckTicksAndKeys};
}

std::string SchemaText(std::span<const TargetColumn> columns, bool for_hive) {
  Schema fields;
  for (const TargetColumn& column : columns)
    fields.push_back({column.name, column.type, column.nullable});
  return Describer(for_hive).Record(fields).dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace wharf::avro
