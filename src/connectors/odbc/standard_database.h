#pragma once

#include <memory>

#include "connectors/odbc/array_writer.h"
#include "connectors/odbc/catalog.h"
#include "connectors/sql/database.h"

namespace wharf::odbc {

/// Any server, through ODBC's functions and the plainest SQL. It refuses what needs more than that,
/// and a dialect that knows its server overrides it.
class StandardDatabase : public Database {
 public:
  StandardDatabase(std::unique_ptr<Connection> connection, const ExportRequest& request)
      : connection_(std::move(connection)), request_(request) {}

  std::string Name() const override { return connection_->address().Name(); }
  std::optional<Table> OpenTable(const TableName& name) override;
  std::string SqlNameOf(const TableName& name) const override { return QualifiedName(name); }
  TargetColumn NewColumn(const Field& field) const override;
  void Refine(Recipe& recipe, const LoadSpec& spec) final;

  std::string IndexScratch(const std::string& name,
                           std::span<const std::string> columns) const override;
  std::string RowsDiffer(std::span<const TargetColumn> columns, std::string_view a,
                         std::string_view b) const override;

  bool HasTable(const TableName& name) override { return !FindTables(*connection_, name).empty(); }
  bool DefinitionsCommit() const override { return connection_->definitions_commit(); }
  std::string FirstRows(uint64_t /*count*/) const override { return ""; }

  std::unique_ptr<BulkWriter> OpenWriter(const Recipe& recipe, const LoadSpec& spec) final;
  std::unique_ptr<BulkWriter> OpenScratchWriter(const ScratchTable& table) final;
  uint64_t Execute(const std::string& sql) final;
  void Read(const std::string& sql, const RowReader& read) override;
  void Savepoint(SavepointStep step) override;
  void Commit() override { connection_->Commit(); }

 protected:
  Connection& connection() const { return *connection_; }
  const ExportRequest& request() const { return request_; }
  bool table_exists() const { return table_exists_; }
  /// Sets what goes between an INSERT's columns and its values.
  void set_insert_suffix(std::string_view suffix) { insert_suffix_ = suffix; }
  /// The error for `what` this server cannot do safely, and `why`.
  Error CannotDo(std::string_view what, std::string_view why) const;
  /// What the user asked for that takes a merge, by name.
  std::string CauseOfMerge(const Recipe& recipe) const;

 private:
  /// Finds the table's exact name, and takes what locks the server has for it.
  virtual std::optional<TableName> Locate(const TableName& name);
  /// Gives the columns their field types and checks, and adds what else the server can tell.
  virtual void Complete(Relation& relation);
  /// The dialect's part of `Refine`.
  virtual void Adapt(Recipe& recipe, const LoadSpec& spec);
  virtual Parameter ParameterFor(const TargetColumn& column) const {
    return StandardParameter(column.type);
  }
  /// As `InsertPlan::lists_rows`.
  virtual bool ListsRows() const { return false; }
  /// An expression for the text of a result column that the driver would bend; empty for the rest.
  virtual std::string AsExactText(const ResultColumn& /*column*/) const { return ""; }

  InsertPlan PlanInsert(const std::string& table, std::span<const TargetColumn> columns,
                        std::string_view suffix) const;

  std::unique_ptr<Connection> connection_;
  const ExportRequest& request_;
  /// Read on first use.
  mutable std::vector<OfferedType> offered_;
  std::string insert_suffix_;
  bool table_exists_ = false;
};

}  // namespace wharf::odbc
