#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "types/target_column.h"

namespace wharf {

struct TableName {
  /// Empty for the default one.
  std::string schema;
  std::string name;

  /// Reads `name` or `schema.name`. A part that holds a dot goes in double quotes.
  static TableName Parse(std::string_view text);

  /// With its schema, if it has one, and without quotes.
  std::string Text() const { return schema.empty() ? name : schema + "." + name; }
  bool operator==(const TableName&) const = default;
};

/// A foreign key that points at a table.
struct Reference {
  /// The table that has it, as SQL.
  std::string from_table;
  std::vector<std::string> columns;
  std::vector<std::string> referenced_columns;
  /// Deleting or updating a referenced row changes the rows that point at it.
  bool cascades = false;
  /// It is the referenced table's own.
  bool is_own = false;
};

/// What a load needs to know of an existing table or view.
struct Table {
  std::string sql_name;
  std::vector<TargetColumn> columns;
  std::vector<std::string> primary_key;
  std::vector<Reference> references;
  /// For `recreate`: what, other than `references`, dropping it would break or take along.
  std::vector<std::string> dependents;
  /// Its rows are stored elsewhere, as those of a view are.
  bool is_indirect = false;
  /// Other tables inherit from it, and its primary key does not cover their rows.
  bool has_heirs = false;

  bool RefersToItself() const;
  bool IsReferencedByOthers() const;
};

/// A name as a quoted SQL identifier.
std::string SqlName(std::string_view name);
/// "a", "b": each quoted, with `prefix` before it.
std::string SqlNames(std::span<const std::string> names, std::string_view prefix = "");
/// The columns of a scratch table, as CREATE TABLE lists them.
std::string ScratchDefinitions(std::span<const TargetColumn> columns);
std::vector<std::string> NamesOf(std::span<const TargetColumn> columns);

}  // namespace wharf
