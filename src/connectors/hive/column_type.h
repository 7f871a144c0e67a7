#pragma once

#include <string>
#include <vector>

#include "types/field_type.h"

namespace wharf::hive {

/// A type as Hive declares it.
struct ColumnType {
  /// In lower case, without what is in brackets. One that cannot be parsed has all its text here.
  std::string name;
  /// A length, or a precision and a scale.
  std::vector<int> sizes;
  std::vector<ColumnType> children;
  /// Its name within a struct.
  std::string member;

  static ColumnType Parse(std::string_view text);
  /// The one that a new table has for values of `type`.
  static ColumnType For(const FieldType& type);

  /// As DDL takes it.
  std::string Sql() const;
  /// Whether it, or any type within it, has this name.
  bool Holds(std::string_view type_name) const;
  /// Whether Wharf knows how it, and each type within it, is stored.
  bool IsKnown() const;
  /// Text for a type that is not known. A timestamp gets `second_digits`.
  FieldType Field(int second_digits) const;

  bool operator==(const ColumnType&) const = default;
};

}  // namespace wharf::hive
