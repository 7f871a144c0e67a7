#pragma once

#include <map>
#include <string>
#include <vector>

#include "connectors/postgres/column_types.h"
#include "connectors/postgres/connection.h"
#include "connectors/sql/database.h"
#include "engine/request.h"

namespace wharf::postgres {

/// The sequence that a serial or identity column draws from.
struct Sequence {
  std::string column;
  std::string sql_name;
  /// The user may read the column and set the sequence.
  bool can_advance = false;
};

/// An existing table, with what is particular to PostgreSQL.
struct Relation {
  Table table;
  std::map<std::string, Wire> wires;
  std::vector<Sequence> sequences;
  /// The column of each constraint that has just one.
  std::map<std::string, std::string> constrained_columns;
  /// The user may keep other writers out.
  bool can_lock_fully = false;
  /// Why COPY cannot write to it; empty if it can.
  std::string copy_obstacle;
  /// For `overwrite`: why TRUNCATE and COPY FREEZE will not do; empty if they will.
  std::string truncate_obstacle;
};

/// Runs `prelude`, which may take a lock, and then reads as much as `mode` needs to know.
Relation DescribeRelation(Connection& connection, const std::string& prelude,
                          const std::string& sql_name, Mode mode);

/// As `Database::OpenRoutines` gives them. A name without a schema follows the search path.
std::vector<Routine> DescribeRoutines(Connection& connection, const TableName& name);

}  // namespace wharf::postgres
