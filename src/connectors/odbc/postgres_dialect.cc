#include "connectors/odbc/postgres_dialect.h"

#include <algorithm>

#include "base/strings.h"
#include "connectors/odbc/postgres_driver.h"
#include "connectors/postgres/statements.h"

namespace wharf::odbc {
namespace {

constexpr std::string_view kBegin = R"(
SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = {};
SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL client_min_messages = error;
SET LOCAL standard_conforming_strings = on; SET LOCAL bytea_output = hex; SET LOCAL jit = off)";

// These ask for what ODBC's catalog leaves out. In each, {0} is the table's OID.

/// Each column with the type at the bottom of its domains.
constexpr std::string_view kColumnsQuery = R"(
WITH RECURSIVE base(number, type, modifier) AS (
  SELECT attnum, atttypid, atttypmod FROM pg_attribute WHERE attrelid = {0} AND attnum > 0
  UNION ALL SELECT number, typbasetype, greatest(modifier, typtypmod)
  FROM base JOIN pg_type ON oid = type WHERE typtype = 'd')
SELECT attname, format_type(atttypid, atttypmod), type::bigint, modifier, (typtype = 'e')::int,
       (atthasdef OR attidentity <> '' OR type <> atttypid)::int, (attgenerated <> '')::int,
       format_type(type, modifier) || CASE WHEN attcollation IN (0, 100) THEN ''
         ELSE ' COLLATE ' || attcollation::regcollation END,
       serial, (has_sequence_privilege(serial, 'UPDATE') AND has_sequence_privilege(serial, 'SELECT')
         AND has_column_privilege({0}, attnum, 'SELECT'))::int
FROM base JOIN pg_type ON oid = type JOIN pg_attribute ON attrelid = {0} AND attnum = number,
     pg_get_serial_sequence({0}::text, attname) AS serial
WHERE typtype <> 'd')";

/// The kind of table; whether it has heirs, or is one; and whether it has triggers before INSERT.
constexpr std::string_view kFactsQuery = R"(
SELECT relkind::text, EXISTS (SELECT FROM pg_inherits WHERE {0} IN (inhparent, inhrelid))::int,
       EXISTS (SELECT FROM pg_trigger WHERE tgrelid = {0} AND tgtype & 6 = 6)::int
FROM pg_class WHERE oid = {0})";

/// The constraints and unique indexes that have just one column.
constexpr std::string_view kConstraintsQuery = R"(
SELECT conname, attname FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND conkey = ARRAY[attnum]
WHERE conrelid = {0}
UNION SELECT relname, attname FROM pg_index JOIN pg_class c ON c.oid = indexrelid
JOIN pg_attribute ON (attrelid, attnum) = (indrelid, indkey[0])
WHERE indrelid = {0} AND indisunique AND indnkeyatts = 1)";

class PostgresDialect : public StandardDatabase {
 public:
  PostgresDialect(std::unique_ptr<Connection> connected, const ExportRequest& export_request)
      : StandardDatabase(std::move(connected), export_request) {
    set_insert_suffix(" OVERRIDING SYSTEM VALUE");
  }

  TargetColumn NewColumn(const Field& field) const override { return postgres::NewColumn(field); }
  std::string ScratchName(std::string_view name) const override {
    return "pg_temp." + SqlName(name);
  }

  std::string IndexScratch(const std::string& name,
                           std::span<const std::string> columns) const override {
    return postgres::IndexScratch(name, columns);
  }

  std::string RowsDiffer(std::span<const TargetColumn> columns, std::string_view a,
                         std::string_view b) const override {
    return postgres::RowsDiffer(columns, a, b);
  }

  void Read(const std::string& sql, const RowReader& read) override {
    UseCursors(connection(), true);
    StandardDatabase::Read(sql, read);
    UseCursors(connection(), false);
  }

  LongText LongTextType() const override { return {"text", kMiB}; }
  bool HasTable(const TableName& name) override {
    return !Query(connection(), postgres::TableQuery(name)).empty();
  }
  bool DefinitionsCommit() const override { return false; }
  void LockName(const TableName& name) override {
    if (!request().dry_run) Execute(postgres::AdvisoryLock(name));
  }
  std::string FirstRows(uint64_t count) const override {
    // NOLINTNEXTLINE(bugprone-parent-virtual-call)
    return Database::FirstRows(count);
  }

  /// Savepoints of one name pile up unless they are released.
  void Savepoint(SavepointStep step) override {
    Database::Savepoint(step);  // NOLINT(bugprone-parent-virtual-call)
  }

 private:
  std::optional<TableName> Locate(const TableName& name) override {
    postgres::CheckNameLength(name.schema);
    postgres::CheckNameLength(name.name);
    Execute(fmt::format(kBegin, request().lock_timeout.count()));
    std::vector<Row> found = Find(name);
    if (found.empty() && !request().dry_run) {
      // Two runs that would both create the table take turns, and the second finds it.
      LockName(name);
      found = Find(name);
    }
    if (found.empty()) return std::nullopt;
    TableName table = {TextAt(found.front(), 1), TextAt(found.front(), 2)};
    const bool only_adds =
        request().mode == Mode::kAppend && !request().verify && !request().add_columns;
    keeps_writers_out_ = !only_adds;
    if (!request().dry_run) {
      Execute(fmt::format("LOCK TABLE {} IN {} MODE", QualifiedName(table),
                          only_adds ? "ROW EXCLUSIVE" : "EXCLUSIVE"));
    }
    return table;
  }

  std::vector<Row> Find(const TableName& name) const {
    const std::string sql_name = Literal(QualifiedName(name));
    return Query(
        connection(),
        fmt::format(
            "SELECT nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace "
            "WHERE c.oid = coalesce(to_regclass({}), to_regclass({}))",
            sql_name, LowerAscii(sql_name)));
  }

  void Complete(Relation& relation) override {
    Table& table = relation.table;
    const auto ask = [&](std::string_view query) {
      return Query(connection(), ReplaceAll(query, "{0}", Literal(table.sql_name) + "::regclass"));
    };
    const Row facts = ask(kFactsQuery).at(0);
    table.is_indirect = TextAt(facts, 1) != "r" && TextAt(facts, 1) != "p";
    if (NumberAt(facts, 2) == 1 && request().mode == Mode::kOverwrite) {
      throw CannotDo("--mode overwrite of a partitioned or inherited table",
                     "the driver does not list all that refers to its rows")
          .Hint("use a postgresql:// URL");
    }
    for (const Row& row : ask(kColumnsQuery)) {
      const auto column = std::ranges::find(table.columns, TextAt(row, 1), &TargetColumn::name);
      if (column == table.columns.end()) continue;
      CompleteColumn(row, *column);
      // A trigger may fill in any column.
      column->nullable |= NumberAt(facts, 3) == 1;
    }
    for (const Row& row : ask(kConstraintsQuery))
      connection().Blame(fmt::format("constraint \"{}\"", TextAt(row, 1)), TextAt(row, 2));
    if (request().mode != Mode::kRecreate) return;
    for (const Row& row : ask(postgres::kDependentsQuery))
      table.dependents.push_back(TextAt(row, 1));
  }

  void CompleteColumn(const Row& row, TargetColumn& column) {
    column.native_type = TextAt(row, 2);
    postgres::DescribeType(std::stoll(TextAt(row, 3)), NumberAt(row, 4).value_or(-1),
                           NumberAt(row, 5) == 1, column);
    column.has_default = NumberAt(row, 6) == 1;
    column.generated = NumberAt(row, 7) == 1;
    if (TextAt(row, 8) != column.native_type) column.scratch_type = TextAt(row, 8);
    if (!TextAt(row, 9).empty())
      sequences_.push_back({column.name, TextAt(row, 9), NumberAt(row, 10) == 1});
  }

  void Adapt(Recipe& recipe, const LoadSpec& spec) override {
    const bool creates = recipe.shape == Recipe::Shape::kCreate;
    if (table_exists() && (creates || !spec.added.empty())) {
      if (request().online)
        throw CannotDo("--online", "replacing a table or adding columns makes readers wait");
      recipe.locks = {"ACCESS EXCLUSIVE: readers and writers wait"};
      if (creates)
        recipe.caveat =
            "a reader whose snapshot is older than this run finds the new table empty; --mode "
            "overwrite and postgresql:// avoid that";
    } else if (table_exists()) {
      recipe.locks = {keeps_writers_out_ ? "EXCLUSIVE: writers wait, readers do not"
                                         : "ROW EXCLUSIVE: neither readers nor writers wait"};
    }
    if (recipe.isolates) recipe.before.emplace_back("SET CONSTRAINTS ALL IMMEDIATE");
    if (recipe.merge) recipe.merge->before_guard = "SET LOCAL row_security = off";
    if (!creates) postgres::AdvanceSequences(sequences_, NamesOf(spec.columns), recipe);
  }

  Parameter ParameterFor(const TargetColumn& column) const override {
    return Parameter::AsText(column.type);
  }

  bool ListsRows() const override { return true; }

  /// The driver drops offsets and fractions, and mends years that it takes for slips.
  std::string AsExactText(const ResultColumn& column) const override {
    const std::string name = SqlName(column.name);
    if (column.type.name == "timestamptz")
      return fmt::format("({} AT TIME ZONE 'UTC')::text || 'Z'", name);
    return column.type.name.starts_with("time") || column.type.name == "date" ||
                   column.type.name == "uuid"
               ? name + "::text"
               : "";
  }

  std::vector<postgres::Sequence> sequences_;
  bool keeps_writers_out_ = false;
};

}  // namespace

std::unique_ptr<Database> MakePostgresDialect(std::unique_ptr<Connection> connection,
                                              const ExportRequest& request) {
  return std::make_unique<PostgresDialect>(std::move(connection), request);
}

}  // namespace wharf::odbc
