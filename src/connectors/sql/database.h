#pragma once

// What a SQL dialect supplies to the shared load strategy.

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "connectors/sql/recipe.h"
#include "connectors/sql/table.h"
#include "engine/sink.h"

namespace wharf {

/// The fastest way in which a dialect takes rows.
class BulkWriter {
 public:
  virtual ~BulkWriter() = default;

  /// Thread-safe.
  virtual std::unique_ptr<Part> Encode(std::span<const Column> columns) const = 0;

  /// Sends the rows of `part` from `begin` up to `end`. Like `Flush`, it may throw `RowRefused`,
  /// whose row counts from the last flush; after a rollback the writer can then be used again.
  virtual void Write(const std::shared_ptr<const Part>& part, size_t begin, size_t end) = 0;

  /// Waits until the server has checked all rows sent. Returns how many of them it stored.
  virtual uint64_t Flush() = 0;
};

/// A table that only this load sees, and that ends with its connection. It has no constraints.
struct ScratchTable {
  /// As SQL.
  std::string name;
  std::vector<TargetColumn> columns;
  /// It is best scanned in the order in which it was filled.
  bool keeps_order = false;
};

/// What a statement needs that inserts the new rows and updates those that differ.
struct Upsert {
  /// As SQL.
  std::string table;
  std::vector<std::string> key;
  std::vector<std::string> inserted;
  std::vector<TargetColumn> updated;
  /// Gives the `inserted` columns, from a table that goes by `alias`.
  std::string select;
  std::string alias;
  /// Counts the rows that match none of the table's.
  std::string count_new;
};

enum class SavepointStep : uint8_t {
  kSet,
  kKeep,  ///< Keeps what was done since the savepoint, and sets it anew.
  kUndo,  ///< Rolls back to it; it stays.
};

/// A stored procedure or function.
struct Routine {
  /// A statement that calls it, up to the parenthesis before the arguments.
  std::string call;
  std::vector<TargetColumn> parameters;
};

inline Error NotOnlyInputs(const TableName& routine) {
  return {Code::kRefused, "{} has a parameter that is not a plain IN one", routine.Text()};
}

/// A row of a query: each value in a text that `Convert` reads as the very value stored.
using RowReader = std::function<void(std::span<const std::optional<std::string_view>>)>;

/// One connection and its dialect, for one load. Destroying it before `Commit` rolls back.
///
/// The shared SQL quotes names with double quotes, and uses window functions and row values.
/// A lost connection, a deadlock and a lock timeout are `Code::kUnavailable`.
class Database {
 public:
  virtual ~Database() = default;

  /// For messages, without secrets.
  virtual std::string Name() const = 0;
  virtual std::string LocalPath() const { return ""; }
  /// As `Sink::System`.
  virtual std::string System() const { return ""; }

  // Planning.

  /// Begins the transaction, and keeps others from changing the table's definition or creating it.
  virtual std::optional<Table> OpenTable(const TableName& name) = 0;
  virtual std::string SqlNameOf(const TableName& name) const = 0;
  virtual TargetColumn NewColumn(const Field& field) const = 0;
  virtual void ExpectKey(size_t /*columns*/) {}
  /// Completes a plain recipe, and changes what its server needs done otherwise or can do faster.
  virtual void Refine(Recipe& recipe, const LoadSpec& spec) = 0;

  // SQL text.

  /// The CREATE TABLE of a new table, with the spec's key as its primary key.
  virtual std::string Definition(const std::string& sql_name, const LoadSpec& spec) const;
  virtual std::string AddColumn(const std::string& sql_name, const TargetColumn& column) const;
  virtual std::string ScratchName(std::string_view name) const { return SqlName(name); }
  /// These run before anything else of the load.
  virtual std::string CreateScratch(const ScratchTable& table) const;
  /// Readies a filled scratch table for look-ups by `columns`. May be empty.
  virtual std::string IndexScratch(const std::string& name,
                                   std::span<const std::string> columns) const = 0;
  /// A condition, never NULL, that holds unless the `columns` after the prefixes `a` and `b` are
  /// identical, byte for byte.
  virtual std::string RowsDiffer(std::span<const TargetColumn> columns, std::string_view a,
                                 std::string_view b) const = 0;
  /// Sets the `columns` of `table`, as "t", to those of the row of `scratch`, as "s", for which
  /// `condition` holds. That pairs their keys, and may narrow down "s".
  virtual std::string UpdateFrom(const std::string& table, const std::string& scratch,
                                 std::span<const std::string> columns, const std::string& condition,
                                 const Merge& merge) const;
  /// Under `Merge::upserts_at_once`.
  virtual std::string UpsertStatement(const Upsert& /*upsert*/) const { return ""; }
  /// What to select for `Read` to give the column's value as `RowReader` needs it.
  virtual std::string ExactText(const TargetColumn& column) const { return SqlName(column.name); }
  /// The value in the one row of `value`, which is not NULL. Thread-safe.
  virtual std::string Constant(const Column& value) const;
  virtual std::string Condition(const Limit& limit) const;

  // For positions, once a table has been opened.

  /// A type for ASCII, and how much of that one INSERT may put in it.
  struct LongText {
    std::string type = "VARCHAR(4000)";
    size_t length = 4000;
  };

  virtual LongText LongTextType() const { return {}; }
  virtual bool HasTable(const TableName& name) = 0;
  /// Whether CREATE TABLE ends the transaction.
  virtual bool DefinitionsCommit() const { return false; }
  /// Waits for other loads that have locked the name, unless `OpenTable` has done so, or cannot.
  virtual void LockName(const TableName& /*name*/) {}
  /// Runs queries before the load has begun, so that they see all that is committed and keep no
  /// lock.
  virtual void Look(const std::function<void()>& queries) { queries(); }
  /// What ends a query that needs no more rows. May be empty.
  virtual std::string FirstRows(uint64_t count) const { return fmt::format(" LIMIT {}", count); }
  /// A condition that is quick to scan for, and is likely to hold for the newest rows. May be
  /// empty.
  virtual std::string NewestRows(const std::string& /*table*/) const { return ""; }

  // For `--call`, in the dialects that take it.

  /// Begins the transaction, which the routine cannot end. Gives every routine of that name, and
  /// throws if one has a parameter that is not for input.
  virtual std::vector<Routine> OpenRoutines(const TableName& /*name*/) { return {}; }
  /// Runs a call, as `Execute` would, and passes over what it returns.
  virtual void Call(const std::string& sql) { Execute(sql); }

  // For a cluster. A dialect that sets no `Recipe::stage` needs none of these.

  /// Whether tasks can fill a new table itself. It may have no constraint that two attempts at one
  /// share would break.
  virtual bool CanShareNewTable(const LoadSpec& /*spec*/) { return false; }
  /// As `Sink::PortableLocation`.
  virtual std::string PortableUrl() { return ""; }
  virtual void CreateStage(const SharedStage& /*stage*/) {}
  /// In a task, before it writes.
  virtual void JoinStage(const std::string& /*shares*/) {}
  /// Once every share has committed: makes their rows visible, and ends attempts that hang on.
  virtual void CloseStage(const SharedStage& /*stage*/) {}
  /// Under `Merge::streams`: adds every row of the stage to the target, as `Execute` would.
  virtual uint64_t StreamStage(const std::string& /*rows*/) { return 0; }

  // Running.

  /// For the recipe that was last refined, once its `before` has run. Not used with a merge.
  virtual std::unique_ptr<BulkWriter> OpenWriter(const Recipe& recipe, const LoadSpec& spec) = 0;
  virtual std::unique_ptr<BulkWriter> OpenScratchWriter(const ScratchTable& table) = 0;

  /// Runs a statement, and returns the rows that it inserted, matched or deleted. Throws
  /// `RowRefused` if it fails, or bends a value, because of what some row holds.
  virtual uint64_t Execute(const std::string& sql) = 0;
  /// Runs `UpsertStatement` for so many `rows`, and returns those that it inserted or changed.
  virtual uint64_t RunUpsert(const Upsert& upsert, uint64_t /*rows*/) {
    return Execute(UpsertStatement(upsert));
  }
  /// Streams the rows of a query. `read` must not use this connection.
  virtual void Read(const std::string& sql, const RowReader& read) = 0;
  /// Keeping may throw `RowRefused` for a constraint that was deferred.
  virtual void Savepoint(SavepointStep step);
  /// Has the contract of `Load::Commit`.
  virtual void Commit() = 0;

  /// The first value of each row of a query, which is a whole number or NULL. NULLs are left out.
  std::vector<int64_t> ReadIntegers(const std::string& sql);
};

}  // namespace wharf
