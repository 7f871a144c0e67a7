#include "connectors/mysql/mysql_database.h"

#include <algorithm>

#include "base/strings.h"
#include "connectors/mysql/column_types.h"
#include "connectors/mysql/new_columns.h"
#include "connectors/mysql/row_writer.h"
#include "connectors/mysql/snapshots.h"
#include "connectors/mysql/sorted_writer.h"
#include "connectors/mysql/table_swap.h"
#include "connectors/sql/merge_load.h"
#include "connectors/sql/merge_sql.h"
#include "connectors/sql/shared_load.h"
#include "types/render.h"

namespace wharf::mysql {
namespace {

using Shape = Recipe::Shape;

/// With fewer bytes of old and new rows, a swap costs more than it saves.
constexpr uint64_t kSwapFromBytes = 4 * kMiB;
/// Below this, more connections cost more than they save.
constexpr uint64_t kSortFromBytes = 4 * kMiB;
/// With fewer bytes, a login is a noticeable part of a load.
constexpr uint64_t kBriefBelowBytes = 16 * kMiB;
constexpr uint64_t kCompareFromRows = 5000;
constexpr size_t kMostConnections = 4;
/// The leading part of a long text by which a scratch table is indexed.
constexpr int kIndexedPrefix = 40;

std::string_view IsolationFor(const ExportRequest& request) {
  // Only at this level does INSERT ... SELECT lock nothing.
  if (request.dry_run) return "READ COMMITTED";
  // Every read then locks what it saw, gaps included, so a comparison holds until the commit.
  return request.mode == Mode::kAppend ? "REPEATABLE READ" : "SERIALIZABLE";
}

/// Reading a row costs about a quarter of staging one.
bool IsWorthComparing(const Relation& relation, const LoadSpec& spec) {
  return spec.expected_rows >= std::max(kCompareFromRows, relation.rows / 4);
}

/// The server carries JSON and shapes through its sort buffer, whatever their size.
bool CanOverflowSort(const TargetColumn& column) {
  return column.type.kind == Kind::kJson || column.type.kind == Kind::kBinary;
}

std::string ColumnDefinition(const TargetColumn& column) {
  return ScratchDefinitions(std::span(&column, 1));
}

class MysqlDatabase : public Database {
 public:
  MysqlDatabase(Address address, const ExportRequest& request)
      : address_(std::move(address)), request_(request) {}

  std::string Name() const override { return address_.Name(); }
  std::string System() const override { return connection().is_mariadb() ? "mariadb" : "mysql"; }

  std::optional<Table> OpenTable(const TableName& name) override {
    session_ = std::make_unique<Session>(address_, name.schema, request_.lock_timeout);
    name_ = {session_->schema(), name.name};
    connection().Run(
        fmt::format("SET SESSION TRANSACTION ISOLATION LEVEL {}", IsolationFor(request_)));

    std::optional<TableName> found;
    if (request_.mode == Mode::kAppend && !request_.IsIncremental()) {
      found = FindTable(connection(), name_);
      // Within one transaction, a second look would see what the first did.
      if (!found) connection().Run("COMMIT");
    }
    if (!request_.dry_run) {
      // Two runs that would both create the table take turns, and the second finds it.
      if (!found) session_->ClaimTable(name_.name);
      session_->DropTablesOfDeadRuns();
    }
    if (!found) found = FindTable(connection(), name_);
    if (!found) return std::nullopt;
    name_ = *found;
    if (!request_.dry_run) HoldDefinition();
    const Relation& relation =
        relation_.emplace(DescribeRelation(connection(), name_, request_.mode));
    if (!relation.has_transactions && request_.mode != Mode::kRecreate) {
      throw Error(Code::kRefused,
                  "{} keeps its rows in the engine {}, which has no transactions, so a failure "
                  "would leave some of the new ones",
                  relation.table.sql_name, relation.engine)
          .Hint("convert it with ALTER TABLE ... ENGINE=InnoDB");
    }
    return relation.table;
  }

  std::vector<Routine> OpenRoutines(const TableName& name) override {
    session_ = std::make_unique<Session>(address_, name.schema, request_.lock_timeout);
    name_ = {session_->schema(), name.name};
    session_->BeginSealed();
    return DescribeProcedures(connection(), name_);
  }

  /// What a procedure makes of a warning, as with INSERT IGNORE, is its own business.
  void Call(const std::string& sql) override {
    refusals_.CheckErrors([&] {
      connection().Call(sql);
      return 1;
    });
  }

  std::string SqlNameOf(const TableName& name) const override {
    return mysql::SqlNameOf({name.schema.empty() ? name_.schema : name.schema, name.name});
  }

  TargetColumn NewColumn(const Field& field) const override {
    return mysql::NewColumn(field, key_columns_, connection().is_mariadb());
  }
  void ExpectKey(size_t columns) override { key_columns_ = columns; }

  void Refine(Recipe& recipe, const LoadSpec& spec) override {
    // In any other order, each row of a table that outgrows the server's memory costs a read.
    if (recipe.merge)
      recipe.merge->in_key_order =
          recipe.merge->key_is_unique && std::ranges::none_of(spec.columns, CanOverflowSort);
    merge_ = recipe.merge;
    buffer_bytes_ = spec.buffer_bytes;
    creates_ = recipe.shape == Shape::kCreate;
    refusals_ =
        Refusals(spec.columns, relation_ && !creates_ ? relation_->constrained_columns
                                                      : std::map<std::string, std::string>());
    if (relation_ && !creates_) {
      RefineForExisting(*relation_, recipe, spec);
    } else {
      RefineForNew(recipe, spec);
    }
    if (spec.on_cluster) Share(recipe, spec);
    const RowFormat format = FormatFor(recipe, spec);
    const bool uploads =
        recipe.merge ? session_->takes_uploads() : format.transport == Transport::kLoadData;
    recipe.name += fmt::format(", {}{}", uploads ? "LOAD DATA" : "multi-row INSERT",
                               recipe.isolates ? " under savepoints" : "");
    recipe.bulk_statement =
        format.Statement() + (format.transport == Transport::kLoadData ? "" : ", ...");
    if (!creates_ && !swap_) {
      if (!request_.dry_run && spec.source_bytes.value_or(kBriefBelowBytes) < kBriefBelowBytes)
        session_->ExpectCommitSoon();
      return;
    }
    sort_column_ = SortColumn(recipe, spec);
    if (sort_column_)
      recipe.name +=
          fmt::format(" in key order on {} connections", std::min(spec.threads, kMostConnections));
    recipe.name += ", rename";
    if (!request_.dry_run) session_->ExpectHiddenTables();
  }

  std::string Definition(const std::string& sql_name, const LoadSpec& spec) const override {
    return fmt::format("{} ENGINE=InnoDB ROW_FORMAT=DYNAMIC CHARACTER SET utf8mb4 COLLATE {}",
                       Database::Definition(sql_name, spec),
                       ExactCollation(connection().is_mariadb()));
  }

  std::string AddColumn(const std::string& sql_name, const TargetColumn& column) const override {
    return fmt::format("ALTER TABLE {} ADD {}", sql_name, ColumnDefinition(column));
  }

  std::string ScratchName(std::string_view name) const override {
    return SqlNameOf({.name = std::string(name)});
  }

  /// With its indexes, since adding one would commit.
  std::string CreateScratch(const ScratchTable& table) const override {
    return "CREATE TEMPORARY TABLE " + ScratchDefinition(table);
  }

  std::string IndexScratch(const std::string& /*name*/,
                           std::span<const std::string> /*columns*/) const override {
    return "";
  }

  std::string RowsDiffer(std::span<const TargetColumn> columns, std::string_view a,
                         std::string_view b) const override {
    std::vector<std::string> tests;
    for (const TargetColumn& column : columns) tests.push_back(Identical(column, a, b));
    return fmt::format("NOT ({})", Join(tests, " AND "));
  }

  std::string UpdateFrom(const std::string& table, const std::string& scratch,
                         std::span<const std::string> columns, const std::string& condition,
                         const Merge& merge) const override {
    std::vector<std::string> assignments;
    for (const std::string& name : columns)
      assignments.push_back(fmt::format("t.{0} = s.{0}", SqlName(name)));
    // By the statistics of a table that was just filled, the server would scan "s" for each row.
    const std::string_view join = merge.key_is_unique ? "STRAIGHT_JOIN" : "JOIN";
    return fmt::format("UPDATE {} s {} {} t ON {} SET {}", scratch, join, table, condition,
                       Join(assignments, ", "));
  }

  std::string UpsertStatement(const Upsert& upsert) const override {
    std::vector<std::string> assignments;
    assignments.reserve(upsert.updated.size());
    for (const TargetColumn& column : upsert.updated)
      assignments.push_back(fmt::format("{1} = {0}.{1}", upsert.alias, SqlName(column.name)));
    return fmt::format("INSERT INTO {} ({}) {} ON DUPLICATE KEY UPDATE {}", upsert.table,
                       SqlNames(upsert.inserted), upsert.select, Join(assignments, ", "));
  }

  /// The server counts a row that it changed twice, and every other once.
  uint64_t RunUpsert(const Upsert& upsert, uint64_t rows) override {
    const uint64_t inserted = ReadIntegers(upsert.count_new).at(0);
    return inserted + Execute(UpsertStatement(upsert)) - rows;
  }

  std::string Constant(const Column& value) const override {
    // The session is in UTC.
    if (value.type.kind == Kind::kInstant)
      return Constant(value.As(FieldType::Clock(Kind::kTimestamp, 9)));
    if (value.type.kind == Kind::kBinary)
      return fmt::format("X'{}'", RenderValue(value, 0).value_or("\\x").substr(2));
    return ReplaceAll(Database::Constant(value), "\\", "\\\\");
  }

  std::string ExactText(const TargetColumn& column) const override {
    return mysql::ExactText(column);
  }

  LongText LongTextType() const override { return {"mediumtext", 512 * kKiB}; }
  bool DefinitionsCommit() const override { return true; }
  bool HasTable(const TableName& name) override {
    return FindTable(connection(), {name.schema.empty() ? name_.schema : name.schema, name.name})
        .has_value();
  }

  void Look(const std::function<void()>& queries) override {
    connection().Run("COMMIT");
    connection().Run("SET TRANSACTION ISOLATION LEVEL READ COMMITTED");
    queries();
    connection().Run("COMMIT");
    if (relation_ && !request_.dry_run) HoldDefinition();
  }

  bool CanShareNewTable(const LoadSpec& spec) override { return spec.key.empty(); }
  std::string PortableUrl() override { return address_.Url(); }

  void CreateStage(const SharedStage& stage) override {
    session_->ExpectSharedTables();
    Look([&] {
      for (const std::string& statement : stage.create) connection().Run(statement);
    });
  }
  void JoinStage(const std::string& shares) override { session_->Join(shares); }
  void CloseStage(const SharedStage& /*stage*/) override {
    Look([&] { session_->EndJoined(connection()); });
  }

  std::unique_ptr<BulkWriter> OpenWriter(const Recipe& recipe, const LoadSpec& spec) override {
    if (sort_column_) {
      return OpenSortedWriter(address_, request_.lock_timeout,
                              {FormatFor(recipe, spec), refusals_, *sort_column_,
                               std::min(spec.threads, kMostConnections), buffer_bytes_});
    }
    return std::make_unique<RowWriter>(connection(), FormatFor(recipe, spec), refusals_,
                                       buffer_bytes_);
  }

  std::unique_ptr<BulkWriter> OpenScratchWriter(const ScratchTable& table) override {
    return std::make_unique<RowWriter>(
        connection(),
        RowFormat{session_->takes_uploads() ? Transport::kLoadData : Transport::kInsert, table.name,
                  table.columns},
        refusals_, buffer_bytes_);
  }

  uint64_t Execute(const std::string& sql) override {
    // These warn of a deprecated type, or that a scratch table stays, and never of a row.
    for (const std::string_view verb : {"CREATE ", "ALTER ", "ROLLBACK "}) {
      if (sql.starts_with(verb)) return connection().Run(sql);
    }
    return refusals_.Check(connection(), [&] { return connection().Run(sql); });
  }

  void Read(const std::string& sql, const RowReader& read) override {
    connection().Read(sql, read);
    connection().RequireNoWarning();
  }

  void Commit() override {
    if (swap_) return swap_->Publish();
    if (!creates_) return session_->Commit();
    // An older snapshot would find the table empty. Of a rebuilt one it is told to start again.
    if (!CommitAndAwaitSnapshots(connection()))
      connection().Run(fmt::format("ALTER TABLE {} FORCE", session_->Stage()));
    session_->RenameStage(mysql::SqlNameOf(name_), relation_.has_value());
  }

 private:
  Connection& connection() const { return session_->connection(); }

  void HoldDefinition() {
    try {
      connection().Query(fmt::format("SELECT 1 FROM {} LIMIT 0", mysql::SqlNameOf(name_)));
    } catch (const ServerError& error) {
      // For a user who may only insert, the first row takes that lock.
      if (!error.IsDenial()) throw;
    }
  }

  std::string ScratchDefinition(const ScratchTable& table) const {
    std::string indexes;
    if (std::ranges::contains(table.columns, kRowIdColumn, &TargetColumn::name))
      indexes =
          fmt::format(", {}KEY ({})", table.keeps_order ? "" : "PRIMARY ", SqlName(kRowIdColumn));
    if (merge_ && merge_->matches &&
        (merge_->removal != Merge::Removal::kNone || !merge_->key_is_unique))
      indexes += KeyIndex(table, merge_->key);
    return fmt::format("{} ({}{}) ENGINE=InnoDB", table.name, ScratchDefinitions(table.columns),
                       indexes);
  }

  void Share(Recipe& recipe, const LoadSpec& spec) const {
    SharedStage& stage = recipe.stage.emplace(session_->Stage(), session_->Shares());
    if (recipe.merge) {
      stage.rows = session_->SharedRows();
      // Its ids may not be unique, since two attempts at a share must not wait for each other.
      stage.create = {"CREATE TABLE " +
                      ScratchDefinition({stage.rows, MergedColumns(*this, spec), true})};
    } else {
      stage.create = std::exchange(recipe.before, {});
    }
    stage.create.push_back(
        fmt::format("CREATE TABLE {} ENGINE=InnoDB", SharesDefinition(stage.shares)));
    recipe.name = "tasks fill a hidden table, " + recipe.name;
  }

  static std::string KeyIndex(const ScratchTable& table, const std::vector<std::string>& key) {
    constexpr size_t kMostParts = 16;
    std::vector<std::string> parts;
    for (const TargetColumn& column : table.columns) {
      if (!std::ranges::contains(key, column.name) || column.type.kind == Kind::kJson ||
          parts.size() == kMostParts)
        continue;
      parts.push_back(SqlName(column.name) + (IsLongerThan(column, kIndexedPrefix)
                                                  ? fmt::format("({})", kIndexedPrefix)
                                                  : ""));
    }
    return parts.empty() ? "" : fmt::format(", KEY ({})", Join(parts, ", "));
  }

  RowFormat FormatFor(const Recipe& recipe, const LoadSpec& spec) const {
    // LOAD DATA LOCAL turns errors into warnings, and only those of the table itself are sure to
    // show.
    const bool is_plain =
        creates_ || !relation_ || (!relation_->has_triggers && !relation_->table.is_indirect);
    return {session_->takes_uploads() && is_plain ? Transport::kLoadData : Transport::kInsert,
            recipe.destination, spec.columns};
  }

  /// The column by which the rows of a hidden table are worth sorting, if any.
  std::optional<size_t> SortColumn(const Recipe& recipe, const LoadSpec& spec) const {
    if (recipe.merge || recipe.isolates || spec.threads == 1 ||
        spec.source_bytes.value_or(0) < kSortFromBytes)
      return std::nullopt;
    const std::vector<std::string>& key =
        relation_ && !creates_ ? relation_->table.primary_key : spec.key;
    if (key.empty()) return std::nullopt;
    const auto column = std::ranges::find(spec.columns, key.front(), &TargetColumn::name);
    if (column == spec.columns.end() || column->type.kind != Kind::kInteger) return std::nullopt;
    return column - spec.columns.begin();
  }

  void RefineForNew(Recipe& recipe, const LoadSpec& spec) const {
    recipe.destination = session_->Stage();
    recipe.before = {Definition(recipe.destination, spec)};
    recipe.reason = "CREATE TABLE commits, so the table is hidden until it is full";
    if (relation_)
      recipe.locks = {"a metadata lock for the rename: readers and writers wait for a moment"};
  }

  void RefineForExisting(const Relation& relation, Recipe& recipe, const LoadSpec& spec) {
    const bool only_adds = request_.mode == Mode::kAppend;
    recipe.locks = {only_adds ? "row locks on the new rows: readers do not wait"
                              : "row and gap locks: writers of those rows wait, readers do not"};
    if (only_adds && !recipe.merge)
      recipe.reason = "the rows commit together, so they take one connection";
    if (recipe.merge && IsWorthComparing(relation, spec) &&
        CanCompareOnClient(*recipe.merge, spec, request_)) {
      recipe.merge->rows_to_compare = std::max(relation.rows, spec.expected_rows);
      recipe.name = "compare with the table, " + recipe.name;
      recipe.reason = "reading the table costs less than staging every row";
      recipe.locks = {"shared locks on all rows: writers wait, readers do not"};
    }
    if (recipe.merge && CanUpsertAtOnce(relation.table, *recipe.merge, spec, request_))
      recipe.merge->upserts_at_once = ClashesOnlyOnKey(connection(), name_, relation);
    if (!spec.added.empty())
      recipe.caveat = fmt::format(
          "ALTER TABLE commits at once, so a failure may leave the new columns {}, without values",
          QuotedList(spec.added));
    const bool empties = recipe.merge
                             ? recipe.merge->removal == Merge::Removal::kAll && spec.scope.empty()
                             : recipe.shape == Shape::kEmpty;
    if (empties && relation.table.RefersToItself() && !relation.table.IsReferencedByOthers()) {
      (recipe.merge ? recipe.merge->lock : recipe.before.back()) =
          DeleteWithoutChecks(relation.table.sql_name);
    }
    if (recipe.shape == Shape::kEmpty) SwapIfSafe(relation, recipe, spec);
  }

  /// Foreign keys are checked row by row, so a parent could not go before its child.
  std::string DeleteWithoutChecks(const std::string& table) const {
    return (connection().is_mariadb() ? "SET STATEMENT foreign_key_checks = 0 FOR DELETE FROM "
                                      : "DELETE /*+ SET_VAR(foreign_key_checks = OFF) */ FROM ") +
           table;
  }

  std::string SwapObstacle(const Relation& relation, const Recipe& recipe,
                           const LoadSpec& spec) const {
    if (request_.online) return "under --online no reader may wait";
    if (recipe.isolates) return "the server refused a row";
    if (!spec.added.empty()) return "columns are added";
    if (relation.bytes + spec.source_bytes.value_or(kSwapFromBytes) < kSwapFromBytes)
      return "so few rows are deleted sooner";
    return TableSwap::Obstacle(connection(), name_, relation);
  }

  void SwapIfSafe(const Relation& relation, Recipe& recipe, const LoadSpec& spec) {
    if (const std::string obstacle = SwapObstacle(relation, recipe, spec); !obstacle.empty()) {
      recipe.reason = "it is not swapped for a copy, because " + obstacle;
      return;
    }
    swap_.emplace(*session_, name_, relation);
    recipe.name = "fill a copy of the table";
    recipe.reason =
        "nothing depends on the old table; if an older snapshot stays open, the rows are deleted "
        "and copied over instead";
    recipe.destination = session_->Stage();
    recipe.before = swap_->before();
    recipe.after = swap_->after();
    recipe.locks = {"a metadata lock for the rename: readers and writers wait for a moment"};
  }

  Address address_;
  const ExportRequest& request_;
  std::unique_ptr<Session> session_;
  TableName name_;

  size_t key_columns_ = 0;
  std::optional<Relation> relation_;

  // Of the recipe.
  bool creates_ = false;
  std::optional<TableSwap> swap_;
  std::optional<size_t> sort_column_;
  std::optional<Merge> merge_;
  Refusals refusals_;
  size_t buffer_bytes_ = 0;
};

}  // namespace
}  // namespace wharf::mysql

namespace wharf {

std::unique_ptr<Database> ConnectMysql(const std::string& url, const ExportRequest& request) {
  return std::make_unique<mysql::MysqlDatabase>(mysql::Address::Parse(url, request.password_file),
                                                request);
}

}  // namespace wharf
