#pragma once

// What a SQL dialect supplies to be read from.

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "connectors/sql/table.h"
#include "formats/format.h"

namespace wharf {

struct SourceColumn {
  Field field;
  /// What to select for its exact value; empty if its name will do.
  std::string expression;
  /// The same column for a target of the same system, if any such can create it.
  std::optional<TargetColumn> native;
  /// For the dialect: how its values travel.
  int64_t wire = 0;
};

/// The rows of a table or a query.
struct Selection {
  /// As it follows FROM.
  std::string from;
  /// Empty for a table.
  std::string query;
  /// Their names are unique.
  std::vector<SourceColumn> columns;
  std::vector<std::string> primary_key;
  /// Roughly, where known.
  std::optional<uint64_t> bytes;
  /// For the dialect: in how many pages it can be read apart.
  uint64_t pages = 0;
};

struct ListedTable {
  TableName name;
  /// Those that its foreign keys point at.
  std::vector<TableName> parents;
  /// It was asked for without a schema.
  bool is_plain = false;
};

/// One statement over a selection.
struct Reading {
  const Selection& selection;
  /// What messages call its rows.
  std::string name;
  /// Indexes of the columns to read; at least one.
  std::vector<size_t> columns;
  /// May be empty.
  std::string condition;
  size_t batch_bytes;
  size_t threads;
};

/// A database as it was at one moment, for reading only. One call or scan runs at a time, and one
/// that fails or is dropped leaves it usable, unless the connection is lost.
class Snapshot {
 public:
  virtual ~Snapshot() = default;

  /// As `Database::Name`.
  virtual std::string Name() const = 0;
  /// Where it is, without the user.
  virtual std::string Identity() = 0;
  /// As `Database::System`.
  virtual std::string System() const { return ""; }
  virtual std::string LocalPath() const { return ""; }
  virtual bool IsLost() = 0;

  /// The tables that hold rows of their own, in `schema` or else the default one.
  virtual std::vector<ListedTable> ListTables(const std::string& schema) = 0;
  /// Fixes the moment, once it has what keeps `tables`, or those of `query`, from being replaced.
  virtual void Begin(std::span<const TableName> tables, const std::string& query) = 0;

  /// Nothing if there is no such table or view. With `alone`, tables that inherit are left out.
  virtual std::optional<Selection> SelectTable(const TableName& name, bool alone) = 0;
  virtual Selection SelectQuery(const std::string& query) = 0;

  virtual std::string Quote(const std::string& name) const { return SqlName(name); }
  /// A condition that holds at least where the column compares so with `mark`. A time is in whole
  /// microseconds.
  virtual std::string Compare(const SourceColumn& column, std::string_view comparison,
                              const Mark& mark, Axis axis) const;

  /// Its batches have only the columns of `reading`. The same reading always gives the same ones.
  virtual std::unique_ptr<Scan> OpenScan(const Reading& reading) = 0;

 protected:
  /// The SELECT of a reading, with `condition` in place of its own.
  std::string Statement(const Reading& reading, const std::string& condition) const;
};

/// A user's query as it can follow FROM, before its alias.
std::string Subquery(const std::string& query);

/// Gives blank and repeated names their place and a number.
void MakeNamesUnique(Selection& selection);

}  // namespace wharf
