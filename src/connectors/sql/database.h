#pragma once

// What a SQL dialect supplies to the shared load strategy.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "connectors/sql/table.h"
#include "engine/sink.h"

namespace wharf {

/// The steps of one load, all in one transaction.
struct Recipe {
  enum class Shape : uint8_t { kCreate, kAppend, kReplace, kMerge };

  struct Step {
    std::string sql;
    /// If set, `sql` is a query, and a row from it fails the run with this message.
    std::string objection;
  };

  Shape shape = Shape::kAppend;
  std::string name;
  std::string reason;
  std::vector<std::string> locks;
  std::vector<std::string> notes;

  std::vector<Step> guards;
  std::vector<std::string> before;
  /// The table that takes the rows, as SQL.
  std::string destination;
  /// How the rows get there, for the user to read.
  std::string bulk_statement;
  std::vector<Step> after;

  /// Rows go in under savepoints, so that one which the server refuses can be left out.
  bool isolates = false;
};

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

/// One connection and its dialect, for one load. Destroying it before `Commit` rolls back.
class Database {
 public:
  virtual ~Database() = default;

  /// For messages, without secrets.
  virtual std::string Name() const = 0;
  virtual std::string LocalPath() const { return ""; }

  /// Begins the transaction, and keeps others from changing the table's definition or creating it.
  virtual std::optional<Table> OpenTable(const TableName& name) = 0;
  virtual std::string SqlNameOf(const TableName& name) const = 0;
  virtual TargetColumn NewColumn(const Field& field) const = 0;

  /// A condition that holds when the `columns` of `a` and `b` are not identical, byte for byte.
  virtual std::string RowsDiffer(std::span<const std::string> columns, std::string_view a,
                                 std::string_view b) const = 0;
  /// What must follow the columns of an INSERT for it to keep given values of identity columns.
  virtual std::string_view IdentityOverride() const { return ""; }

  /// Completes a plain recipe, with any faster steps that keep the guarantees.
  virtual void Refine(Recipe& recipe, const LoadSpec& spec) = 0;
  /// For the recipe that was last refined, once its `before` has run.
  virtual std::unique_ptr<BulkWriter> OpenWriter(const Recipe& recipe, const LoadSpec& spec) = 0;

  /// Runs one or more statements. Returns the first value of the last one's first row, if any.
  virtual std::optional<std::string> Execute(const std::string& sql) = 0;
  /// Has the contract of `Load::Commit`.
  virtual void Commit() = 0;
};

}  // namespace wharf
