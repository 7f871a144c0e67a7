#include "connectors/postgres/postgres_database.h"

#include <algorithm>

#include "base/strings.h"
#include "connectors/postgres/catalog.h"
#include "connectors/postgres/commit.h"
#include "connectors/postgres/parallel_copy.h"
#include "connectors/postgres/stage_table.h"

namespace wharf::postgres {
namespace {

using Shape = Recipe::Shape;

/// Below this, more connections cost more than they save.
constexpr uint64_t kParallelFromBytes = 8 * kMiB;
constexpr size_t kMostConnections = 4;
constexpr std::string_view kRelay = "_wharf_relay";
constexpr std::string_view kForeignKeyViolation = "23503";

/// Moves a sequence past the values in its column, and never back.
std::string AdvanceSequence(const Sequence& sequence, const std::string& table) {
  return fmt::format(
      "SELECT setval(seqrelid, greatest(least(loaded, seqmax), seqmin)::bigint) FROM pg_sequence, "
      "{0}, (SELECT min({1}) AS low, max({1}) AS high FROM {2}) AS t, LATERAL (SELECT CASE WHEN "
      "seqincrement > 0 THEN high ELSE low END AS loaded) AS l WHERE seqrelid = {3}::regclass AND "
      "(loaded = last_value OR (loaded > last_value) = (seqincrement > 0))",
      sequence.sql_name, SqlName(sequence.column), table, Literal(sequence.sql_name));
}

class PostgresDatabase : public Database {
 public:
  PostgresDatabase(Address address, const ExportRequest& request)
      : address_(std::move(address)),
        request_(request),
        connection_(std::make_unique<Connection>(address_)) {}

  ~PostgresDatabase() override {
    if (!has_stage_) return;
    connection_.reset();
    try {
      Connection cleaner(address_);
      cleaner.OutlastStop(std::chrono::seconds(5));
      cleaner.Run("SET LOCAL lock_timeout = '5s'; DROP TABLE IF EXISTS " + copy_.table);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next run drops it.
    }
  }

  std::string Name() const override { return address_.Name(); }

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
      found = connection_->Query(
          fmt::format("SELECT pg_advisory_xact_lock(hashtext({}), hashtext({})); {}",
                      name.schema.empty() ? "current_schema()" : Literal(name.schema),
                      Literal(name.name), FindQuery()));
    }
    if (found.rows() == 0) return std::nullopt;
    const std::string sql_name = found.Text(0, 0);
    std::string lock;
    if (!request_.dry_run && found.Flag(0, 1)) {
      lock = fmt::format("LOCK TABLE {} IN {} MODE;", sql_name,
                         request_.mode == Mode::kAppend ? "ROW EXCLUSIVE" : "EXCLUSIVE");
    }
    return relation_.emplace(DescribeRelation(*connection_, lock, sql_name, request_.mode)).table;
  }

  std::string RowsDiffer(std::span<const std::string> columns, std::string_view a,
                         std::string_view b) const override {
    return fmt::format("NOT record_image_eq(ROW({}), ROW({}))", SqlNames(columns, a),
                       SqlNames(columns, b));
  }

  std::string_view IdentityOverride() const override { return " OVERRIDING SYSTEM VALUE"; }

  void Refine(Recipe& recipe, const LoadSpec& spec) override {
    copy_ = {.table = recipe.destination, .columns = NamesOf(spec.columns)};
    if (relation_ && recipe.shape != Shape::kCreate) {
      RefineForExisting(*relation_, recipe);
    } else {
      RefineForNew(recipe, spec);
    }
    if (recipe.isolates) recipe.before.emplace_back("SET CONSTRAINTS ALL IMMEDIATE");
    recipe.name +=
        fmt::format(", {} COPY{}{}", copy_.IsBinary() ? "binary" : "text",
                    copy_.freeze ? " FREEZE" : "", recipe.isolates ? " under savepoints" : "");
    if (connections_ > 1) recipe.name += fmt::format(" on {} connections, rename", connections_);
    recipe.bulk_statement = copy_.Statement();
    if (connections_ > 1) recipe.bulk_statement = create_stage_ + "; " + recipe.bulk_statement;
    if (!copy_.relay.empty()) recipe.bulk_statement += "; " + copy_.relay;
  }

  std::unique_ptr<BulkWriter> OpenWriter(const Recipe& /*recipe*/,
                                         const LoadSpec& /*spec*/) override {
    if (connections_ == 1) return std::make_unique<CopyWriter>(*connection_, copy_);
    has_stage_ = true;
    return OpenParallelCopy(address_, connections_, create_stage_, copy_);
  }

  std::optional<std::string> Execute(const std::string& sql) override {
    try {
      const Result result = connection_->Query(sql);
      return result.rows() == 0 ? std::nullopt : std::optional(result.Text(0, 0));
    } catch (const ServerError& error) {
      // A merge cannot say which row broke a constraint, but a careful one can.
      if (merges_unchecked_ && error.Field(PG_DIAG_SQLSTATE) != kForeignKeyViolation)
        ThrowIfRowRefused(error, copy_);
      throw;
    }
  }

  void Commit() override {
    try {
      CommitSurely(*connection_, address_);
    } catch (const ServerError& error) {
      // A deferred constraint.
      ThrowIfRowRefused(error, copy_);
      throw;
    }
    has_stage_ = false;
  }

 private:
  /// The table by its exact name, else as SQL would fold it: its full name, and if it can be
  /// locked.
  std::string FindQuery() const {
    return fmt::format(
        "SELECT format('%s.%I', relnamespace::regnamespace, relname), relkind IN ('r', 'p', 'v') "
        "AND has_table_privilege(oid, 'INSERT') "
        "FROM pg_class WHERE oid = coalesce(to_regclass({}), to_regclass({}))",
        Literal(SqlNameOf(name_)), Literal(LowerAscii(SqlNameOf(name_))));
  }

  /// Clears what dead runs left, opens the transaction, and looks for the table.
  Result Begin() {
    const std::string begin = fmt::format(
        "BEGIN ISOLATION LEVEL READ COMMITTED{}; SET LOCAL lock_timeout = {}; SET LOCAL "
        "idle_in_transaction_session_timeout = 0; {}",
        request_.dry_run ? " READ ONLY" : "", request_.lock_timeout.count(), FindQuery());
    if (request_.dry_run) return connection_->Query(begin);
    const std::vector<Result> results =
        connection_->Run(fmt::format("{}; {}", begin, kStagesQuery));
    if (results.back().rows() == 0) return results.rbegin()[1];
    connection_->Run("ROLLBACK");
    DropAbandonedStages(*connection_, results.back());
    return connection_->Query(begin);
  }

  void RefineForNew(Recipe& recipe, const LoadSpec& spec) {
    for (const TargetColumn& column : spec.columns) copy_.wires.push_back(WireOfNewColumn(column));
    if (relation_) recipe.locks = {"ACCESS EXCLUSIVE on the old table: readers and writers wait"};
    // An older snapshot would find a replaced table empty, were its rows not frozen.
    copy_.freeze = !recipe.isolates;
    recipe.reason = "one transaction creates and fills it";
    const bool worth_it = !relation_ && !spec.careful && spec.threads > 1 &&
                          spec.source_bytes.value_or(0) >= kParallelFromBytes;
    if (!worth_it || IsStagingObservable(*connection_) ||
        !AwaitOpenSnapshots(*connection_, std::chrono::milliseconds(50)))
      return;

    const std::string stage = NewStageName();
    connections_ = std::min(spec.threads, kMostConnections);
    copy_.freeze = false;
    copy_.table = SqlNameOf({name_.schema, stage});
    // Created under its own name, so that its constraints are named after it.
    create_stage_ = fmt::format("{}; ALTER TABLE {} RENAME TO {}", recipe.before.front(),
                                recipe.destination, stage);
    recipe.before = {ClaimStage(stage)};
    recipe.after = {{fmt::format("ALTER TABLE {} RENAME TO {}", copy_.table, SqlName(name_.name))}};
    recipe.reason = "no one sees a new table until it has its name";
  }

  void RefineForExisting(const Relation& relation, Recipe& recipe) {
    const std::string& table = relation.table.sql_name;
    for (const std::string& column : copy_.columns)
      copy_.wires.push_back(relation.wires.at(column));
    copy_.constrained_columns = relation.constrained_columns;
    recipe.locks = {recipe.shape == Shape::kAppend
                        ? "ROW EXCLUSIVE: neither readers nor writers wait"
                        : "EXCLUSIVE: writers wait, readers do not"};
    if (recipe.shape == Shape::kAppend)
      recipe.reason = "the rows commit together, so they take one connection";
    if (recipe.shape == Shape::kReplace) TruncateIfSafe(relation, recipe);
    if (recipe.shape == Shape::kMerge) RefineMerge(relation, recipe);
    // Rows that a policy hides from a guard could still be hit by a cascade; this makes it an
    // error.
    for (auto* steps : {&recipe.guards, &recipe.after}) {
      for (Recipe::Step& step : *steps) {
        if (!step.objection.empty()) step.sql = "SET LOCAL row_security = off; " + step.sql;
      }
    }
    if (recipe.shape != Shape::kMerge && !relation.copy_obstacle.empty()) {
      const std::string columns = SqlNames(copy_.columns);
      recipe.before.push_back(fmt::format(
          "CREATE TEMPORARY TABLE {} AS SELECT {} FROM {} WITH NO DATA", kRelay, columns, table));
      recipe.reason = "rows pass through a temporary table, because " + relation.copy_obstacle;
      copy_.table = kRelay;
      copy_.relay = fmt::format("INSERT INTO {0} ({1}){2} SELECT {1} FROM {3}; TRUNCATE {3}", table,
                                columns, IdentityOverride(), kRelay);
    }
    for (const Sequence& sequence : relation.sequences) {
      if (!std::ranges::contains(copy_.columns, sequence.column)) continue;
      if (sequence.can_advance) {
        recipe.after.push_back({AdvanceSequence(sequence, table)});
      } else {
        recipe.notes.push_back(fmt::format(
            "the user may not move the sequence {} past the loaded values", sequence.sql_name));
      }
    }
  }

  /// A careful merge gives its stage the table's constraints, other than foreign keys, so that a
  /// row which breaks one is refused as it arrives.
  void RefineMerge(const Relation& relation, Recipe& recipe) {
    recipe.after.insert(recipe.after.begin(), {"ANALYZE " + recipe.destination});
    if (relation.rewrites_rows) return;
    merges_unchecked_ = !recipe.isolates;
    if (merges_unchecked_) return;
    std::string& create = recipe.before.front();
    create =
        fmt::format("CREATE TEMPORARY TABLE {} (LIKE {} INCLUDING CONSTRAINTS INCLUDING INDEXES)",
                    recipe.destination, relation.table.sql_name);
    for (const TargetColumn& column : relation.table.columns) {
      if (std::ranges::contains(copy_.columns, column.name)) continue;
      create += fmt::format("; ALTER TABLE {} DROP {}", recipe.destination, SqlName(column.name));
    }
  }

  /// TRUNCATE shows older snapshots an empty table unless the new rows are frozen, and rows cannot
  /// be frozen under a savepoint.
  void TruncateIfSafe(const Relation& relation, Recipe& recipe) {
    const std::string obstacle =
        recipe.isolates ? "the server refused a row" : relation.truncate_obstacle;
    if (!obstacle.empty()) {
      recipe.reason = "it cannot be truncated, because " + obstacle;
      return;
    }
    recipe.name = "truncate";
    recipe.reason = "nothing depends on its old rows";
    recipe.before = {"TRUNCATE " + relation.table.sql_name};
    recipe.locks = {"ACCESS EXCLUSIVE: readers and writers wait"};
    copy_.freeze = true;
  }

  Address address_;
  const ExportRequest& request_;
  std::unique_ptr<Connection> connection_;
  TableName name_;
  std::optional<Relation> relation_;
  CopyPlan copy_;
  size_t connections_ = 1;
  std::string create_stage_;
  bool merges_unchecked_ = false;
  bool has_stage_ = false;  ///< One may exist that has not been published.
};

}  // namespace
}  // namespace wharf::postgres

namespace wharf {

std::unique_ptr<Database> ConnectPostgres(const std::string& url, const ExportRequest& request) {
  return std::make_unique<postgres::PostgresDatabase>(
      postgres::Address::Parse(url, request.password_file), request);
}

}  // namespace wharf
