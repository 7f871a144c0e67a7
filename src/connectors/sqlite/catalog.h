#pragma once

#include <optional>
#include <string>

#include "connectors/sql/table.h"
#include "connectors/sqlite/handle.h"

namespace wharf::sqlite {

/// An existing table, with what is particular to SQLite.
struct Relation {
  Table table;
  bool has_triggers = false;
  bool has_indexes = false;
  bool is_virtual = false;
  /// It may be declared to skip or replace rows that break a constraint.
  bool has_conflict_clauses = false;
};

/// Names match ignoring case, as they do in SQLite.
std::optional<Relation> DescribeRelation(const Handle& handle, const std::string& name);

}  // namespace wharf::sqlite
