#pragma once

#include <map>
#include <optional>
#include <string>

#include "connectors/mysql/connection.h"

namespace wharf::mysql {

/// A table or view, as far as the user's rights let it be seen.
struct Relation {
  Table table;
  /// For a view: that of a table behind it which has no transactions, if there is one.
  std::string engine;
  bool has_transactions = false;
  uint64_t bytes = 0;
  uint64_t rows = 0;
  bool has_triggers = false;
  /// Foreign keys of its own, or checks. Their names are unique in a database, so a copy of the
  /// table cannot have them.
  bool has_named_constraints = false;
  std::string auto_increment_column;
  /// By the name of each unique or foreign key that has a single column.
  std::map<std::string, std::string> constrained_columns;
};

/// `name` has its schema.
std::string SqlNameOf(const TableName& name);

/// The name under which the table is stored: `name`, else that in lower case.
std::optional<TableName> FindTable(Connection& connection, const TableName& name);

/// What refers to the table is looked up only if `mode` removes rows or matches them.
Relation DescribeRelation(Connection& connection, const TableName& name, Mode mode);

/// A condition: the user has all the `rights` on the whole of `schema`, and SELECT, if that is
/// among them, on every schema.
std::string HasRights(const std::string& schema, std::initializer_list<std::string_view> rights);

/// Whether an INSERT that meets a row can only have met the one with its whole primary key, and has
/// then done nothing else.
bool ClashesOnlyOnKey(Connection& connection, const TableName& name, const Relation& relation);

/// As `Database::OpenRoutines` gives them. `name` has its schema.
std::vector<Routine> DescribeProcedures(Connection& connection, const TableName& name);

}  // namespace wharf::mysql
