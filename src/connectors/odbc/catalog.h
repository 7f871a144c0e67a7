#pragma once

// What ODBC's own catalog functions say of a table.

#include <vector>

#include "connectors/odbc/connection.h"
#include "connectors/odbc/names.h"
#include "connectors/odbc/standard_types.h"

namespace wharf::odbc {

struct Relation {
  /// Its columns have the driver's names for their types, and no field types yet.
  Table table;
  /// One for each column.
  std::vector<DeclaredType> types;
};

/// The tables and views of exactly this name; in any schema if it gives none.
std::vector<TableName> FindTables(Connection& connection, const TableName& name);
/// The names that start with `prefix`, in one schema.
std::vector<TableName> FindTablesByPrefix(Connection& connection, const TableName& prefix);

/// Those that are not views or the system's, in `schema` if it is given.
std::vector<TableName> ListPlainTables(Connection& connection, const std::string& schema);
/// The one table of this name: exactly, else in lower or upper case.
std::optional<TableName> LocateTable(Connection& connection, const TableName& name);

std::vector<OfferedType> ListOfferedTypes(Connection& connection);

Relation DescribeRelation(Connection& connection, const TableName& name);

}  // namespace wharf::odbc
