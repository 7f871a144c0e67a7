#pragma once

#include <memory>
#include <span>

#include "formats/avro/cursor.h"
#include "formats/column_builder.h"

namespace wharf::avro {

class JsonReader;

/// The type of the keys of every map.
const Node& MapKey();

/// Gathers the values of one place in a schema into a column.
class ValueReader {
 public:
  /// `type` is what `ParsedSchema::Fields` gave for this place.
  ValueReader(const Node& node, const FieldType& type);
  ValueReader(ValueReader&&) noexcept;
  ~ValueReader();

  /// Reads one value for each of `fields`, and points `current` at the one that it is reading.
  static void ReadRow(std::span<ValueReader> fields, Cursor& in, const ValueReader*& current);
  void Read(Cursor& in);

  size_t size() const { return out_.size(); }
  /// The values so far, after which it starts anew.
  Column Finish(Findings& findings);

 private:
  enum class Step : uint8_t {
    kLong,
    kInt,
    kDate,
    kDouble,
    kFloat,
    kBoolean,
    kText,
    kSymbol,
    kDecimal,
    kBigDecimal,
    kUuidBytes,
    kRecord,
    kCollection,
    kJson,
    kNull,
  };

  static Step StepFor(const Node& node, const FieldType& type);
  inline void ReadInline(Cursor& in);
  void ReadRare(Cursor& in);
  std::string_view ReadBytes(Cursor& in);
  void ReadBigDecimal(Cursor& in);
  void ReadCollection(Cursor& in);
  void AddNull();

  const Node& node_;  ///< Without the union around it.
  Step step_;
  uint8_t branches_ = 0;  ///< Of that union, if any.
  uint8_t value_branch_ = 0;
  /// The memory that a value takes beside its texts and elements, even if it is NULL.
  size_t fixed_bytes_ = 8;
  ColumnBuilder out_;
  std::vector<ValueReader> children_;
  std::unique_ptr<JsonReader> json_;
  Buffer scratch_;
};

}  // namespace wharf::avro
