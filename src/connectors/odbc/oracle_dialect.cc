#include "connectors/odbc/oracle_dialect.h"

#include <algorithm>

#include "base/random_id.h"
#include "base/strings.h"
#include "base/units.h"
#include "connectors/odbc/oracle_sql.h"
#include "connectors/odbc/oracle_types.h"

namespace wharf::odbc {
namespace {

constexpr std::string_view kStagePrefix = "_wharf_stage_";
constexpr uint64_t kFirstVersionWithPrivateTables = 18;

constexpr std::string_view kSessionQuery = R"(
SELECT SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA'), value FROM nls_database_parameters
WHERE parameter = 'NLS_CHARACTERSET')";

/// ODBC's catalog does not tell bytes from characters, NUMBER from FLOAT, or which columns are
/// computed.
constexpr std::string_view kColumnsQuery = R"(
SELECT column_name, data_type, DECODE(char_used, 'C', char_length, data_length), char_used,
       data_precision, data_scale, virtual_column, identity_column, collation
FROM all_tab_cols WHERE owner = {} AND table_name = {})";

/// The constraints that have just one column.
constexpr std::string_view kConstraintsQuery = R"(
SELECT constraint_name, MIN(column_name) FROM all_cons_columns WHERE owner = {} AND table_name = {}
GROUP BY constraint_name HAVING COUNT(*) = 1)";

/// Every definition commits. So a new table is filled under a stage's name, and gets its own last.
class OracleDialect : public StandardDatabase {
 public:
  OracleDialect(std::unique_ptr<Connection> connected, const ExportRequest& export_request)
      : StandardDatabase(std::move(connected), export_request) {
    const Row session = Query(connection(), std::string(kSessionQuery)).at(0);
    own_schema_ = TextAt(session, 1);
    is_unicode_ = TextAt(session, 2) == "AL32UTF8";
  }

  ~OracleDialect() override {
    if (stage_.empty() || request().dry_run) return;
    SQLEndTran(SQL_HANDLE_DBC, connection().handle().get(), SQL_ROLLBACK);
    DropIfUnused(stage_);
  }

  std::string SqlNameOf(const TableName& name) const override {
    return QualifiedName(Folded(name));
  }
  TargetColumn NewColumn(const Field& field) const override {
    return oracle::NewColumn(field, is_unicode_);
  }
  std::string ScratchName(std::string_view name) const override {
    return oracle::ScratchName(name);
  }
  std::string CreateScratch(const ScratchTable& table) const override {
    return oracle::CreateScratch(table);
  }

  std::string Constant(const Column& value) const override {
    std::string plain = Database::Constant(value);
    if (value.type.kind == Kind::kBoolean) return plain == "true" ? "1" : "0";
    if (!value.type.IsDate()) return plain;
    return (value.type.kind == Kind::kDate ? "DATE " : "TIMESTAMP ") + ReplaceAll(plain, "+", " +");
  }

  std::string RowsDiffer(std::span<const TargetColumn> columns, std::string_view a,
                         std::string_view b) const override {
    return oracle::RowsDiffer(columns, a, b);
  }

  std::string UpdateFrom(const std::string& table, const std::string& scratch,
                         std::span<const std::string> columns, const std::string& condition,
                         const Merge& /*merge*/) const override {
    return oracle::UpdateFrom(table, scratch, columns, condition);
  }

  bool HasTable(const TableName& name) override {
    return !FindTables(connection(), Folded(name)).empty();
  }
  bool DefinitionsCommit() const override { return true; }
  std::string FirstRows(uint64_t count) const override {
    return fmt::format(" FETCH FIRST {} ROWS ONLY", count);
  }

  void Commit() override {
    if (stage_.empty()) return StandardDatabase::Commit();
    // It commits the rows first. Only the name that it then gives them shows.
    connection().CommitBy(fmt::format("ALTER TABLE {} RENAME TO {}", stage_, SqlName(name_.name)));
    stage_.clear();
  }

 private:
  TableName Folded(const TableName& name) const {
    return {name.schema.empty() ? own_schema_ : oracle::FoldName(name.schema),
            oracle::FoldName(name.name)};
  }

  std::optional<TableName> Locate(const TableName& name) override {
    const TableName folded = Folded(name);
    if (!request().dry_run) {
      for (const TableName& stage :
           FindTablesByPrefix(connection(), {folded.schema, std::string(kStagePrefix)}))
        DropIfUnused(QualifiedName(stage));
    }
    for (const TableName& spelling : {{name.schema.empty() ? own_schema_ : name.schema, name.name},
                                      {folded.schema, name.name},
                                      folded}) {
      name_ = spelling;
      if (FindTables(connection(), name_).empty()) continue;
      if (!request().dry_run) Execute(Lock(QualifiedName(name_)));
      return name_;
    }
    return std::nullopt;
  }

  /// A run holds a lock on its stage, for which DROP does not wait.
  void DropIfUnused(const std::string& stage) noexcept {
    try {
      Execute("ALTER SESSION SET DDL_LOCK_TIMEOUT = 0");
      Execute(fmt::format("DROP TABLE {} PURGE", stage));
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a later run drops it.
    }
  }

  bool KeepsWritersOut() const { return request().mode != Mode::kAppend || request().verify; }
  std::string Lock(const std::string& table) const {
    return oracle::LockTable(table, KeepsWritersOut(), request().lock_timeout);
  }

  void Complete(Relation& relation) override {
    const std::vector<Row> rows =
        Query(connection(), fmt::format(kColumnsQuery, Literal(name_.schema), Literal(name_.name)));
    for (const Row& row : Query(connection(), fmt::format(kConstraintsQuery, Literal(name_.schema),
                                                          Literal(name_.name)))) {
      connection().Blame(fmt::format("({}.{})", name_.schema, TextAt(row, 1)), TextAt(row, 2));
    }
    for (TargetColumn& column : relation.table.columns) {
      connection().Blame(relation.table.sql_name + "." + SqlName(column.name), column.name);
      const auto row =
          std::ranges::find(rows, column.name, [](const Row& found) { return TextAt(found, 1); });
      if (row == rows.end()) {
        throw CannotDo("loading a synonym", "its columns cannot be checked")
            .Hint("name the table behind it");
      }
      oracle::DescribeType({TextAt(*row, 2), NumberAt(*row, 3).value_or(0), TextAt(*row, 4) == "C",
                            NumberAt(*row, 5), NumberAt(*row, 6)},
                           is_unicode_, column);
      column.generated = TextAt(*row, 7) == "YES";
      if (TextAt(*row, 8) == "YES") identity_ = column.name;
      // Keys are told apart in a scratch table as the target tells them apart.
      const std::string collation = TextAt(*row, 9);
      if (!collation.empty() && collation != "USING_NLS_COMP")
        column.scratch_type = column.native_type + " COLLATE " + collation;
    }
  }

  void Adapt(Recipe& recipe, const LoadSpec& spec) override {
    const std::string version = connection().Info(SQL_DBMS_VER);
    if (recipe.merge && ParseCount(version.substr(0, version.find('.'))).value_or(0) <
                            kFirstVersionWithPrivateTables) {
      throw CannotDo(CauseOfMerge(recipe), "it needs the private temporary tables of version 18");
    }
    const auto orders_as_text = [&](const TargetColumn& column) {
      return column.name == spec.order_by && column.type.IsNumber() &&
             column.native_type.contains("CHAR");
    };
    if (std::ranges::any_of(spec.columns, orders_as_text) ||
        std::ranges::any_of(spec.bookkeeping, orders_as_text)) {
      throw CannotDo("--order-by", "its numbers are too long to compare");
    }
    if (recipe.shape == Recipe::Shape::kCreate) {
      UseStage(recipe, spec);
    } else {
      recipe.locks = {KeepsWritersOut() ? "EXCLUSIVE: writers wait, readers do not"
                                        : "ROW EXCLUSIVE: neither readers nor writers wait"};
    }
    // The definitions come first, and release the lock.
    const size_t definitions = recipe.shape == Recipe::Shape::kCreate ? 1 : spec.added.size();
    recipe.before.insert(recipe.before.begin() + static_cast<std::ptrdiff_t>(definitions),
                         Lock(recipe.destination));
    if (recipe.isolates) recipe.before.emplace_back("SET CONSTRAINTS ALL IMMEDIATE");
    if (!spec.added.empty()) recipe.caveat = "the added columns stay, empty, if the run fails";
    if (std::ranges::contains(NamesOf(spec.columns), identity_)) {
      recipe.notes.push_back(fmt::format(
          "the identity of {} is not moved past the loaded values, since that would commit",
          identity_));
    }
  }

  void UseStage(Recipe& recipe, const LoadSpec& spec) {
    if (table_exists()) {
      throw CannotDo("--mode recreate", "no one statement replaces a table")
          .Hint("use --mode overwrite, which keeps the table");
    }
    stage_ = QualifiedName({name_.schema, std::string(kStagePrefix) + RandomId()});
    recipe.destination = stage_;
    recipe.before = {Definition(stage_, spec)};
    recipe.name = "create the table under another name, rename it last";
    recipe.reason = "Oracle commits every definition";
  }

  Parameter ParameterFor(const TargetColumn& column) const override {
    return oracle::ParameterFor(column);
  }
  std::string AsExactText(const ResultColumn& column) const override {
    return oracle::AsExactText(SqlName(column.name), column.type.name);
  }

  std::string own_schema_;
  bool is_unicode_ = false;
  /// As the table is stored, or will be.
  TableName name_;
  std::string identity_;
  /// As SQL. Empty unless one may exist that has not been published.
  std::string stage_;
};

}  // namespace

std::unique_ptr<Database> MakeOracleDialect(std::unique_ptr<Connection> connection,
                                            const ExportRequest& request) {
  return std::make_unique<OracleDialect>(std::move(connection), request);
}

}  // namespace wharf::odbc
