#include "connectors/postgres/postgres_database.h"

#include <list>

#include "base/strings.h"
#include "connectors/postgres/catalog.h"
#include "connectors/postgres/commit.h"
#include "connectors/postgres/parallel_copy.h"
#include "connectors/postgres/recopy.h"
#include "connectors/postgres/refiner.h"
#include "connectors/postgres/stage_table.h"
#include "connectors/postgres/statements.h"
#include "types/render.h"

namespace wharf::postgres {
namespace {

/// The lock that a run holds from the start. One that will later keep writers out takes a mode that
/// conflicts with itself, so that two such runs take turns instead of deadlocking.
std::string_view FirstLock(const ExportRequest& request, bool can_lock_fully) {
  if (request.mode == Mode::kOverwrite || request.mode == Mode::kRecreate) return "EXCLUSIVE";
  const bool upgrades = request.MatchesByKey() || request.verify || request.add_columns;
  return upgrades && can_lock_fully ? "SHARE UPDATE EXCLUSIVE" : "ROW EXCLUSIVE";
}

class PostgresDatabase : public Database {
 public:
  PostgresDatabase(Address address, const ExportRequest& request)
      : address_(std::move(address)),
        request_(request),
        connection_(std::make_unique<Connection>(address_)) {}

  ~PostgresDatabase() override {
    if (stages_.empty()) return;
    connection_.reset();
    try {
      Connection cleaner(address_);
      cleaner.OutlastStop(std::chrono::seconds(5));
      if (!route_.shared.empty()) EndSessionsOn(cleaner, stages_.front());
      cleaner.Run("SET LOCAL lock_timeout = '5s'; DROP TABLE IF EXISTS " + Join(stages_, ", "));
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next run drops it.
    }
  }

  std::string Name() const override { return address_.Name(); }
  std::string System() const override { return "postgresql"; }

  std::string SqlNameOf(const TableName& name) const override {
    return (name.schema.empty() ? "" : SqlName(name.schema) + ".") + SqlName(name.name);
  }

  TargetColumn NewColumn(const Field& field) const override { return postgres::NewColumn(field); }

  std::optional<Table> OpenTable(const TableName& name) override {
    CheckNameLength(name.schema);
    CheckNameLength(name.name);
    name_ = name;
    Result found = Begin();
    if (found.rows() == 0 && !request_.dry_run) {
      // Two runs that would both create the table take turns, and the second finds it.
      found = connection_->Query(AdvisoryLock(name) + "; " + FindQuery());
    }
    if (found.rows() == 0) return std::nullopt;
    const std::string sql_name = found.Text(0, 0);
    const bool can_lock_fully = found.Flag(0, 2);
    std::string lock;
    if (!request_.dry_run && (found.Flag(0, 1) || can_lock_fully)) {
      lock =
          fmt::format("LOCK TABLE {} IN {} MODE;", sql_name, FirstLock(request_, can_lock_fully));
    }
    Relation& relation =
        relation_.emplace(DescribeRelation(*connection_, lock, sql_name, request_.mode));
    relation.can_lock_fully = can_lock_fully;
    return relation.table;
  }

  std::vector<Routine> OpenRoutines(const TableName& name) override {
    name_ = name;
    Begin();
    return DescribeRoutines(*connection_, name);
  }

  void Refine(Recipe& recipe, const LoadSpec& spec) override {
    Refiner refiner = {*this, *connection_, request_, name_, relation_, spec, recipe};
    refiner.Refine();
    route_ = std::move(refiner.route);
  }

  std::string ScratchName(std::string_view name) const override {
    return "pg_temp." + SqlName(name);
  }

  std::string IndexScratch(const std::string& name,
                           std::span<const std::string> columns) const override {
    return postgres::IndexScratch(name, columns);
  }

  std::string Constant(const Column& value) const override {
    return Literal(RenderValue(value, 0).value_or(""));
  }

  std::string RowsDiffer(std::span<const TargetColumn> columns, std::string_view a,
                         std::string_view b) const override {
    return postgres::RowsDiffer(columns, a, b);
  }

  LongText LongTextType() const override { return {"text", kMiB}; }
  bool HasTable(const TableName& name) override {
    return connection_->Query(TableQuery(name)).rows() > 0;
  }
  void LockName(const TableName& name) override {
    if (!request_.dry_run) connection_->Run(AdvisoryLock(name));
  }
  std::string NewestRows(const std::string& table) const override { return InLastPages(table); }

  bool CanShareNewTable(const LoadSpec& /*spec*/) override {
    return !relation_ && !IsStagingObservable(*connection_) &&
           AwaitOpenSnapshots(*connection_, std::chrono::seconds(1));
  }
  std::string PortableUrl() override { return connection_->Url(); }

  void CreateStage(const SharedStage& stage) override {
    for (const std::string& name : route_.shared) connection_->Run(ClaimStage(name));
    stages_ = {stage.rows, stage.shares};
    Connection(address_).Run(Join(stage.create, "; "));
  }

  /// The commit that publishes the stage waits for the disk, which covers this one.
  void JoinStage(const std::string& /*shares*/) override {
    connection_->Run("SET LOCAL synchronous_commit = off");
  }

  void CloseStage(const SharedStage& stage) override {
    EndSessionsOn(*connection_, stage.rows);
    // A snapshot from before now would see the published table half full.
    if (route_.copy.table == stage.rows && !AwaitOpenSnapshots(*connection_, request_.lock_timeout))
      throw MethodUnavailable(Code::kDatabase, "another session holds an older snapshot");
  }

  uint64_t StreamStage(const std::string& rows) override {
    Connection reader(address_);
    return NotingRefusal([&] { return CopyAcross(reader, rows, *connection_, route_.copy); });
  }

  std::unique_ptr<BulkWriter> OpenWriter(const Recipe& /*recipe*/,
                                         const LoadSpec& /*spec*/) override {
    if (route_.connections == 1) return std::make_unique<CopyWriter>(*connection_, route_.copy);
    stages_ = {route_.copy.table};
    return OpenParallelCopy(address_, route_.connections, route_.create_stage, route_.copy);
  }

  std::unique_ptr<BulkWriter> OpenScratchWriter(const ScratchTable& table) override {
    const bool keeps_types = relation_ && request_.mode != Mode::kRecreate;
    scratch_copies_.push_back({table.name, NamesOf(table.columns),
                               WiresOf(table.columns, keeps_types ? &*relation_ : nullptr)});
    return std::make_unique<CopyWriter>(*connection_, scratch_copies_.back());
  }

  uint64_t Execute(const std::string& sql) override {
    return NotingRefusal([&] { return connection_->Query(sql).Affected(); });
  }

  void Read(const std::string& sql, const RowReader& read) override {
    if (!std::exchange(reads_standard_text_, true)) {
      connection_->Run(
          "SELECT set_config('DateStyle', 'ISO', true), set_config('extra_float_digits', '3', "
          "true), set_config('bytea_output', 'hex', true)");
    }
    std::vector<std::optional<std::string_view>> values;
    connection_->Stream(sql, [&](const Result& rows) {
      values.resize(PQnfields(rows.get()));
      for (int row = 0; row < rows.rows(); ++row) {
        for (int i = 0; std::cmp_less(i, values.size()); ++i) {
          values[i] = rows.IsNull(row, i)
                          ? std::nullopt
                          : std::optional<std::string_view>(PQgetvalue(rows.get(), row, i));
        }
        read(values);
      }
    });
  }

  void Savepoint(SavepointStep step) override {
    if (step != SavepointStep::kKeep) return Database::Savepoint(step);
    connection_->Run("RELEASE SAVEPOINT wharf; SAVEPOINT wharf");
  }

  void Commit() override {
    if (route_.freezes_last) FreezeRows(*connection_, route_.copy.table);
    // A deferred constraint may refuse a row only now.
    NotingRefusal([&] { CommitSurely(*connection_, address_); });
    stages_.clear();
  }

 private:
  /// Throws `RowRefused` where a row makes `step` fail.
  template <typename Step>
  std::invoke_result_t<Step> NotingRefusal(Step step) const {
    try {
      return step();
    } catch (const ServerError& error) {
      ThrowIfRowRefused(error, route_.copy);
      throw;
    }
  }

  /// The table by its exact name, else as SQL would fold it: its full name, and whether the user
  /// may lock it against changes to its definition, and against writers.
  std::string FindQuery() const {
    return fmt::format(
        "SELECT format('%s.%I', relnamespace::regnamespace, relname), "
        "relkind IN ('r', 'p', 'v') AND has_table_privilege(oid, 'INSERT'), "
        "relkind IN ('r', 'p', 'v') AND has_table_privilege(oid, 'UPDATE, DELETE, TRUNCATE') "
        "FROM pg_class WHERE oid = coalesce(to_regclass({}), to_regclass({}))",
        Literal(SqlNameOf(name_)), Literal(LowerAscii(SqlNameOf(name_))));
  }

  /// Clears what dead runs left, opens the transaction, and looks for the table.
  Result Begin() {
    const std::string begin = fmt::format(
        "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = {}; SET LOCAL "
        "idle_in_transaction_session_timeout = 0; {}",
        request_.lock_timeout.count(), FindQuery());
    if (request_.dry_run) return connection_->Query(begin);
    const std::vector<Result> results =
        connection_->Run(fmt::format("{}; {}", begin, kStagesQuery));
    if (results.back().rows() == 0) return results.rbegin()[1];
    connection_->Run("ROLLBACK");
    DropAbandonedStages(*connection_, results.back());
    return connection_->Query(begin);
  }

  Address address_;
  const ExportRequest& request_;
  std::unique_ptr<Connection> connection_;
  TableName name_;
  std::optional<Relation> relation_;
  Route route_;
  std::list<CopyPlan> scratch_copies_;
  bool reads_standard_text_ = false;
  /// Those that may exist and have not been published, as SQL.
  std::vector<std::string> stages_;
};

}  // namespace
}  // namespace wharf::postgres

namespace wharf {

std::unique_ptr<Database> ConnectPostgres(const std::string& url, const ExportRequest& request) {
  return std::make_unique<postgres::PostgresDatabase>(
      postgres::Address::Parse(url, request.password_file), request);
}

}  // namespace wharf
