#include "formats/avro/schema.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <map>

#include "base/strings.h"
#include "base/units.h"
#include "formats/damage.h"

namespace wharf::avro {
namespace {

using Json = nlohmann::json;

/// A few named types can stand for any number of members.
constexpr size_t kMostMembers = 8 * kMaxColumns;
constexpr int kMostDigits = 100'000;

[[noreturn]] void ThrowTooManyMembers() {
  throw Error(Code::kLimit, "has more than the limit of {} columns and members in all",
              FormatCount(kMostMembers));
}

struct LogicalType {
  std::string_view name;
  Type type;
  Kind kind;
  int scale = 0;
};

constexpr auto kLogicalTypes = std::to_array<LogicalType>({
    {"date", Type::kInt, Kind::kDate},
    {"time-millis", Type::kInt, Kind::kTime, 3},
    {"time-micros", Type::kLong, Kind::kTime, 6},
    {"timestamp-millis", Type::kLong, Kind::kInstant, 3},
    {"timestamp-micros", Type::kLong, Kind::kInstant, 6},
    {"timestamp-nanos", Type::kLong, Kind::kInstant, 9},
    {"local-timestamp-millis", Type::kLong, Kind::kTimestamp, 3},
    {"local-timestamp-micros", Type::kLong, Kind::kTimestamp, 6},
    {"local-timestamp-nanos", Type::kLong, Kind::kTimestamp, 9},
    {"uuid", Type::kString, Kind::kUuid},
});

std::string TextOf(const Json& object, std::string_view key, const std::string& otherwise = "") {
  const auto found = object.find(key);
  return found != object.end() && found->is_string() ? found->get<std::string>() : otherwise;
}

/// Nothing for a logical type that is unknown or does not suit the node, which Avro says to ignore.
std::optional<FieldType> LogicalTypeOf(const Node& node, const Json& json) {
  const std::string name = TextOf(json, "logicalType");
  for (const LogicalType& logical : kLogicalTypes) {
    if (logical.name == name && logical.type == node.type)
      return FieldType::Clock(logical.kind, logical.scale);
  }
  if (name == "uuid" && node.size == 16) return FieldType::Of(Kind::kUuid);
  if (name == "big-decimal" && node.type == Type::kBytes) return FieldType::FreeDecimal();
  if (name != "decimal" || (node.type != Type::kBytes && node.type != Type::kFixed))
    return std::nullopt;
  const auto precision = json.value("precision", int64_t{0});
  const auto scale = json.value("scale", int64_t{0});
  if (precision < 1 || scale < 0 || scale > precision) return std::nullopt;
  if (precision > kMostDigits)
    throw Error(Code::kLimit, "has a decimal of more than {} digits", FormatCount(kMostDigits));
  return FieldType::Decimal(static_cast<int>(precision), static_cast<int>(scale));
}

class Parser {
 public:
  Parser(std::deque<Node>& nodes, bool binary_as_string)
      : nodes_(nodes), binary_as_string_(binary_as_string) {}

  /// `depth` counts unions too, of which there can be one for each level.
  const Node* Parse(const Json& json, const std::string& space, int depth) {
    if (depth > 2 * kMaxNesting + 3) ThrowNestedTooDeep();
    if (json.is_array()) return ParseUnion(json, space, depth);
    const Json& type = json.is_object() ? json.at("type") : json;
    if (json.is_object() && !type.is_string()) return Parse(type, space, depth + 1);
    static constexpr auto kNames = std::to_array<std::string_view>(
        {"null", "boolean", "int", "long", "float", "double", "bytes", "string", "fixed", "enum",
         "record", "array", "map"});
    const auto name = type.get<std::string>();
    const auto known = static_cast<Type>(
        std::ranges::find(kNames, name == "error" ? "record" : name) - kNames.begin());
    if (known > (json.is_object() ? Type::kMap : Type::kString)) return Named(name, space);

    Node& node = nodes_.emplace_back(known);
    if (known == Type::kArray || known == Type::kMap) {
      node.children = {Parse(json.at(known == Type::kMap ? "values" : "items"), space, depth + 1)};
    } else if (known == Type::kRecord) {
      ParseFields(json, Define(json, space, node), depth, node);
    } else {
      if (known >= Type::kFixed) Define(json, space, node);
      ParseScalar(json, node);
    }
    return &node;
  }

 private:
  /// Returns the namespace of what is inside it.
  std::string Define(const Json& json, const std::string& space, Node& node) {
    std::string name = TextOf(json, "name");
    const std::string own_space = TextOf(json, "namespace", space);
    if (!name.contains('.') && !own_space.empty()) name = own_space + "." + name;
    named_[name] = &node;
    return name.contains('.') ? name.substr(0, name.rfind('.')) : "";
  }

  const Node* Named(const std::string& name, const std::string& space) {
    auto found = named_.find(name.contains('.') ? name : space + "." + name);
    if (found == named_.end()) found = named_.find(name);
    if (found == named_.end()) throw Damage("its schema does not define the type " + Quoted(name));
    if (std::ranges::contains(open_records_, found->second)) found->second->is_recursive = true;
    return found->second;
  }

  const Node* ParseUnion(const Json& json, const std::string& space, int depth) {
    Node& node = nodes_.emplace_back(Type::kUnion);
    for (const Json& branch : json) {
      node.children.push_back(Parse(branch, space, depth + 1));
      if (node.children.back()->type == Type::kUnion)
        throw Damage("its schema has a union in a union");
    }
    return &node;
  }

  void ParseFields(const Json& json, const std::string& space, int depth, Node& record) {
    open_records_.push_back(&record);
    for (const Json& field : json.at("fields")) {
      record.names.push_back(TextOf(field, kOriginalName, field.at("name").get<std::string>()));
      record.children.push_back(Parse(field.at("type"), space, depth + 1));
    }
    open_records_.pop_back();
    if (std::ranges::contains(record.children, 0, &Node::empty_values)) return;
    record.empty_values = 1;
    for (const Node* child : record.children) record.empty_values += child->empty_values;
    if (record.empty_values > kMostMembers) ThrowTooManyMembers();
  }

  void ParseScalar(const Json& json, Node& node) const {
    if (node.type == Type::kFixed) node.size = json.at("size").get<size_t>();
    if (node.size > kMaxFieldBytes) ThrowFieldTooLong();
    if (node.type == Type::kEnum) json.at("symbols").get_to(node.names);
    if (node.type == Type::kNull || (node.type == Type::kFixed && node.size == 0))
      node.empty_values = 1;
    node.scalar = LogicalTypeOf(node, json).value_or(PlainType(node.type));
  }

  FieldType PlainType(Type type) const {
    switch (type) {
      case Type::kBoolean:
        return FieldType::Of(Kind::kBoolean);
      case Type::kInt:
      case Type::kLong:
        return FieldType::Integer(type == Type::kInt ? 32 : 64);
      case Type::kFloat:
      case Type::kDouble:
        return FieldType::Float(type == Type::kFloat ? 32 : 64);
      case Type::kBytes:
      case Type::kFixed:
        return FieldType::Of(binary_as_string_ ? Kind::kString : Kind::kBinary);
      default:
        return FieldType::Of(Kind::kString);
    }
  }

  std::deque<Node>& nodes_;
  bool binary_as_string_;
  std::map<std::string, Node*> named_;
  std::vector<Node*> open_records_;
};

FieldType TypeOf(const Node& maybe_null, int depth, size_t& members) {
  const Node& node = maybe_null.WithoutNull();
  if (++members > kMostMembers) ThrowTooManyMembers();
  if (node.IsScalar()) return node.scalar;
  if (node.type == Type::kUnion || node.is_recursive) return FieldType::Of(Kind::kJson);
  if (depth == kMaxNesting) ThrowNestedTooDeep();
  const auto child = [&](size_t i) { return TypeOf(*node.children[i], depth + 1, members); };
  if (node.type == Type::kArray) return {.kind = Kind::kList, .children = {{"element", child(0)}}};
  if (node.type == Type::kMap) {
    return {.kind = Kind::kMap,
            .children = {{"key", FieldType::Of(Kind::kString)}, {"value", child(0)}}};
  }
  FieldType record = FieldType::Of(Kind::kStruct);
  for (size_t i = 0; i < node.names.size(); ++i)
    record.children.push_back({node.names[i], child(i)});
  return record;
}

}  // namespace

const Node& Node::WithoutNull() const {
  if (type != Type::kUnion || children.empty() || children.size() > 2) return *this;
  if (children.size() == 1 || children[1]->type == Type::kNull) return *children[0];
  return children[0]->type == Type::kNull ? *children[1] : *this;
}

bool Node::IsNullable() const {
  return type == Type::kNull ||
         (type == Type::kUnion && std::ranges::contains(children, Type::kNull, &Node::type));
}

ParsedSchema::ParsedSchema(std::string_view json, bool binary_as_string) {
  try {
    row_ = Parser(nodes_, binary_as_string).Parse(Json::parse(json), "", 0);
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    throw Damage(fmt::format("its schema is not valid: {}", what.substr(what.find(' ') + 1, 200)));
  }
  if (row_->type == Type::kRecord) return;
  row_ = &nodes_.emplace_back(Node{.type = Type::kRecord,
                                   .names = {"value"},
                                   .children = {row_},
                                   .empty_values = row_->empty_values});
}

Schema ParsedSchema::Fields(bool nested_as_json) const {
  Schema fields;
  size_t members = 0;
  for (size_t i = 0; i < row_->names.size(); ++i) {
    const Node& node = *row_->children[i];
    FieldType type = TypeOf(node, 0, members);
    if (nested_as_json && type.IsNested()) type = FieldType::Of(Kind::kJson);
    fields.push_back({row_->names[i], std::move(type), node.IsNullable()});
  }
  return fields;
}

}  // namespace wharf::avro
