#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "types/field_type.h"

namespace wharf::avro {

/// The attribute of a record's field that holds its name, where that is not a valid Avro name.
constexpr std::string_view kOriginalName = "wharf.name";

enum class Type : uint8_t {
  kNull,
  kBoolean,
  kInt,
  kLong,
  kFloat,
  kDouble,
  kBytes,
  kString,
  kFixed,
  kEnum,
  kRecord,
  kArray,
  kMap,
  kUnion,
};

/// One type of a schema. A named type is one node, however often it is used.
struct Node {
  Type type = Type::kNull;
  /// What a type before kRecord holds, by its logical type.
  FieldType scalar;
  size_t size = 0;                 ///< Of a fixed.
  std::vector<std::string> names;  ///< Of a record's fields, or an enum's symbols.
  std::vector<const Node*> children;
  /// A record that contains itself.
  bool is_recursive = false;
  /// If a value takes no bytes in a file, how many values it is made of; else 0.
  size_t empty_values = 0;

  bool IsScalar() const { return type < Type::kRecord; }
  /// The other branch of a union with null, and the only one of a union of one; else this node.
  const Node& WithoutNull() const;
  bool IsNullable() const;
};

class ParsedSchema {
 public:
  /// Throws `Damage` for text that is no schema.
  ParsedSchema(std::string_view json, bool binary_as_string);
  ParsedSchema(const ParsedSchema&) = delete;
  ParsedSchema& operator=(const ParsedSchema&) = delete;

  /// The fields of the top record, or the top type itself if it is no record.
  const Node& row() const { return *row_; }
  /// A field for each child of `row`. What has no fixed shape is kJson.
  Schema Fields(bool nested_as_json) const;

 private:
  std::deque<Node> nodes_;
  const Node* row_;
};

}  // namespace wharf::avro
