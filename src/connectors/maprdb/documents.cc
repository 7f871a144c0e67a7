#include "connectors/maprdb/documents.h"

#include <nlohmann/json.hpp>
#include <simdutf.h>

#include <cmath>

#include "base/error.h"
#include "base/strings.h"
#include "engine/digest.h"
#include "types/convert.h"
#include "types/json_text.h"
#include "types/kernel.h"
#include "types/render.h"
#include "types/row_hash.h"

namespace wharf::maprdb {
namespace {

using Json = nlohmann::json;

constexpr Problem kTagLikeKey{"has a key that starts with $, which MapR-DB would take for a type",
                              "make the column text with --type"};
constexpr Problem kEmptyId{"is empty, which an _id cannot be", ""};

Error Unfit(const std::string& column, std::string_view why) {
  return Error(Code::kSchemaMismatch, "{}", why)
      .At({.column = column})
      .Hint(fmt::format("export it as text with --type {}=string, rename it, or leave it out",
                        column));
}

FieldType StoredType(const FieldType& type, const std::string& column) {
  switch (type.kind) {
    case Kind::kInteger:
      return FieldType::Integer(std::min(type.is_unsigned ? 2 * type.bits : type.bits, 64));
    case Kind::kTime:
      return FieldType::Clock(Kind::kTime, 3);
    case Kind::kTimestamp:
    case Kind::kInstant:
      return FieldType::Clock(Kind::kInstant, 3);
    case Kind::kNull:
    case Kind::kUuid:
      return FieldType::Of(Kind::kString);
    case Kind::kJson:
      throw Unfit(column,
                  "it holds a union, or JSON of no fixed type, which MapR-DB has no type for");
    default:
      break;
  }
  if (type.kind == Kind::kMap && type.children.front().type.kind != Kind::kString)
    throw Unfit(column, "only a map with text keys can become a document");
  FieldType stored = type;
  stored.holds_nan = false;
  for (Field& child : stored.children) {
    if (type.kind == Kind::kStruct && child.name.starts_with('$'))
      throw Unfit(column, "MapR-DB would take a name that starts with $ for a type");
    child.type = StoredType(child.type, column);
  }
  return stored;
}

void CheckValues(const Column& column, Findings& findings) {
  if (column.type.kind == Kind::kFloat)
    CheckEach(column, findings, [&](size_t row) {
      return std::isfinite(column.Values<double>()[row]) ? nullptr : &kNotFinite;
    });
  for (const Column& child : column.children) {
    Findings of_child;
    CheckValues(child, of_child);
    if (column.type.kind == Kind::kMap && &child == column.children.data())
      CheckEach(child, of_child, [&](size_t row) {
        return child.Text(row).starts_with('$') ? &kTagLikeKey : nullptr;
      });
    BlameParents(column, of_child, findings);
  }
}

void CheckKey(const Column& column, Findings& findings) {
  CheckValues(column, findings);
  if (column.type.IsStoredAsText())
    CheckEach(column, findings,
              [&](size_t row) { return column.Length(row) == 0 ? &kEmptyId : nullptr; });
}

std::string_view TagOf(const FieldType& type) {
  switch (type.kind) {
    case Kind::kInteger:
      return type.bits == 8    ? "$numberByte"
             : type.bits == 16 ? "$numberShort"
             : type.bits == 32 ? "$numberInt"
                               : "$numberLong";
    case Kind::kFloat:
      return type.bits == 32 ? "$numberFloat" : "";
    case Kind::kDecimal:
    case Kind::kBigDecimal:
      return "$decimal";
    case Kind::kDate:
      return "$dateDay";
    case Kind::kTime:
      return "$time";
    case Kind::kInstant:
      return "$date";
    case Kind::kBinary:
      return "$binary";
    default:
      return "";
  }
}

/// With each value that needs a tag made a struct of that one member.
Column Tagged(Column column) {
  for (size_t i = 0; i < column.children.size(); ++i) {
    column.children[i] = Tagged(std::move(column.children[i]));
    column.type.children[i].type = column.children[i].type;
  }
  const std::string_view tag = TagOf(column.type);
  if (tag.empty()) return column;
  Column tagged(FieldType::Of(Kind::kStruct), column.size);
  tagged.nulls = column.nulls;
  tagged.Share(column);
  tagged.children = {tag == "$date"      ? RenderIso(column)
                     : tag == "$decimal" ? Render(column)
                                         : column};
  tagged.type.children = {{std::string(tag), tagged.children.front().type}};
  return tagged;
}

/// Equal decimals get one text, whatever their scale.
Column KeyText(const Column& key) {
  if (key.type.kind == Kind::kInstant) return RenderIso(key);
  Column text = Render(key);
  if (!key.type.IsNumber() || key.type.kind == Kind::kInteger) return text;
  Findings none;
  return MapText(text, text.type, none, [&](size_t row, Buffer& out) {
    out.Append(WithoutTrailingZeros(text.Text(row)));
    return nullptr;
  });
}

/// Without the tags of numbers, and with times in one spelling.
void AppendCanonical(const Json& value, std::string& out) {
  const std::string tag = value.is_object() && value.size() == 1 ? value.begin().key() : "";
  if (tag == "$numberFloat") {
    out += fmt::format("{}", value.front().get<float>());
  } else if (tag.starts_with("$number")) {
    AppendCanonical(value.front(), out);
  } else if (tag == "$date" || tag == "$time" || tag == "$decimal") {
    const std::string text =
        value.front().is_string() ? value.front().get<std::string>() : value.front().dump();
    out += WithoutTrailingZeros(std::string_view(text).substr(0, text.find('Z')));
  } else if (value.is_structured()) {
    for (const auto& [key, member] : value.items())
      AppendCanonical(member, out += "{" + Json(key).dump());
  } else {
    out += value.is_number_float() ? fmt::format("{}", value.get<double>()) : value.dump();
  }
  if (!tag.starts_with("$number")) out += ';';
}

}  // namespace

TargetColumn NewColumn(const Field& field) {
  if (field.name.starts_with('$'))
    throw Unfit(field.name, "MapR-DB would take a name that starts with $ for a type");
  const FieldType type = StoredType(field.type, field.name);
  return {.name = field.name,
          .type = type,
          .native_type = type.Name(),
          .nullable = field.nullable,
          .check = field.is_key ? CheckKey : CheckValues};
}

Column IdValues(std::span<const Column> key) {
  if (key.size() == 1)
    return key.front().type.kind == Kind::kBinary ? key.front() : KeyText(key.front());
  std::vector<Column> parts;
  for (const Column& column : key) parts.push_back(KeyText(column));
  Findings none;
  return MapText(parts.front(), FieldType::Of(Kind::kString), none, [&](size_t row, Buffer& out) {
    for (const Column& part : parts) {
      out.Append(&part == parts.data() ? '[' : ',');
      AppendPaddedJsonString(part.Text(row), out);
    }
    out.Append(']');
    return nullptr;
  });
}

Column EncodeDocuments(const Column& ids, std::span<const Column> values,
                       std::span<const TargetColumn> columns) {
  Column rows({.kind = Kind::kStruct, .children = {{std::string(kIdField)}}}, ids.size);
  rows.children = {ids};
  for (size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].name == kIdField) continue;
    rows.children.push_back(values[i]);
    rows.type.children.push_back({columns[i].name});
  }
  return RenderJson(Tagged(std::move(rows)));
}

Json IdAsJson(std::string_view id) {
  const std::string_view bytes = id.substr(1);
  if (id.front() == kTextId) return bytes;
  std::string base64(simdutf::base64_length_from_binary(bytes.size()), '\0');
  simdutf::binary_to_base64(bytes.data(), bytes.size(), base64.data());
  return {{"$binary", base64}};
}

std::string IdOf(const Json& document) {
  const Json& id = document.at(kIdField);
  if (id.is_string()) return kTextId + id.get<std::string>();
  const std::string base64 = id.at("$binary");
  std::string bytes(base64.size(), '\0');
  const simdutf::result decoded =
      simdutf::base64_to_binary(base64.data(), base64.size(), bytes.data());
  if (decoded.error != simdutf::SUCCESS)
    throw Error(Code::kDatabase, "MapR-DB has sent the _id {}", Quoted(base64));
  return kBinaryId + bytes.substr(0, decoded.count);
}

uint64_t HashDocument(const Json& document) {
  std::string text;
  AppendCanonical(document, text);
  return HashText(text);
}

}  // namespace wharf::maprdb
