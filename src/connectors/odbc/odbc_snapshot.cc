#include "connectors/odbc/odbc_snapshot.h"

#include <algorithm>

#include "base/strings.h"
#include "connectors/odbc/catalog.h"
#include "connectors/odbc/dialects.h"
#include "connectors/odbc/oracle_sql.h"
#include "connectors/odbc/postgres_driver.h"
#include "connectors/odbc/statement.h"
#include "connectors/postgres/column_types.h"
#include "connectors/postgres/oids.h"
#include "connectors/postgres/statements.h"
#include "connectors/sql/text_rows.h"

namespace wharf::odbc {
namespace {

/// Any server, through ODBC's functions and the plainest SQL.
class StandardSnapshot : public Snapshot {
 public:
  explicit StandardSnapshot(std::unique_ptr<Connection> connection)
      : connection_(std::move(connection)) {}

  std::string Name() const override { return connection_->address().Name(); }
  std::string Identity() override { return connection_->address().Place(); }
  /// Servers differ in what they keep of a transaction after an error.
  bool IsLost() override { return is_disturbed_; }

  std::vector<ListedTable> ListTables(const std::string& schema) override {
    std::vector<ListedTable> tables;
    for (const TableName& name :
         ListPlainTables(*connection_, schema.empty() ? DefaultSchema() : schema))
      tables.push_back({name});
    for (const ListedTable& parent : tables) {
      for (const Reference& reference :
           DescribeRelation(*connection_, parent.name).table.references) {
        const auto child =
            std::ranges::find(tables, reference.from_table,
                              [](const ListedTable& table) { return QualifiedName(table.name); });
        if (child != tables.end()) child->parents.push_back(parent.name);
      }
    }
    return tables;
  }

  void Begin(std::span<const TableName> tables, const std::string& /*query*/) override {
    std::vector<std::string> names;
    for (const TableName& table : tables) {
      if (const std::optional<TableName> found = Locate(table))
        names.push_back(QualifiedName(*found));
    }
    SQLEndTran(SQL_HANDLE_DBC, connection_->handle().get(), SQL_ROLLBACK);
    Freeze(names);
  }

  std::optional<Selection> SelectTable(const TableName& name, bool /*alone*/) override {
    const std::optional<TableName> found = Locate(name);
    if (!found) return std::nullopt;
    const Table table = DescribeRelation(*connection_, *found).table;
    Selection selection = Describe({.from = table.sql_name, .primary_key = table.primary_key});
    for (SourceColumn& column : selection.columns) {
      const auto listed = std::ranges::find(table.columns, column.field.name, &TargetColumn::name);
      column.field.nullable = listed == table.columns.end() || listed->nullable;
    }
    return selection;
  }

  Selection SelectQuery(const std::string& query) override {
    return Describe({.from = Subquery(query) + " q", .query = query});
  }

  std::string Compare(const SourceColumn& column, std::string_view comparison, const Mark& mark,
                      Axis axis) const override {
    if (axis == Axis::kNumber) return Snapshot::Compare(column, comparison, mark, axis);
    return fmt::format("{} {} {{ts '{}'}}", SqlName(column.field.name), comparison,
                       MarkText(mark, axis));
  }

  std::unique_ptr<Scan> OpenScan(const Reading& reading) override {
    return ScanTextRows(reading, BytesAs::kHexadecimal,
                        [this, sql = Statement(reading, reading.condition)](const RowReader& read) {
                          is_disturbed_ = true;
                          Stream(sql, read);
                          is_disturbed_ = false;
                        });
  }

 protected:
  Connection& connection() const { return *connection_; }
  void Execute(const std::string& sql) const { odbc::Statement(*connection_).Execute(sql); }

  virtual void Stream(const std::string& sql, const RowReader& read) {
    odbc::Statement statement(*connection_);
    statement.Execute(sql);
    std::vector<std::optional<std::string_view>> values;
    statement.ForEachRow([&](const Row& row) {
      values.assign(row.begin(), row.end());
      read(values);
    });
  }

  /// Sets the columns' types and expressions.
  virtual void AssignTypes(std::span<const ResultColumn> described, Selection& selection) {
    for (size_t i = 0; i < described.size(); ++i) {
      TargetColumn column;
      DescribeStandardType(described[i].type, column);
      selection.columns[i].field.type = column.type;
    }
  }

 private:
  /// Empty for any.
  virtual std::string DefaultSchema() { return ""; }

  /// Begins a transaction that sees one moment.
  virtual void Freeze(std::span<const std::string> /*tables*/) {
    if (SQLSetConnectAttrW(connection_->handle().get(), SQL_ATTR_TXN_ISOLATION,
                           AsAttribute(SQL_TXN_SERIALIZABLE), 0) != SQL_SUCCESS)
      throw Error(Code::kRefused,
                  "{} has no serializable transactions, so it cannot be read consistently", Name());
  }

  std::optional<TableName> Locate(TableName name) {
    if (name.schema.empty()) name.schema = DefaultSchema();
    return LocateTable(*connection_, name);
  }

  Selection Describe(Selection selection) {
    is_disturbed_ = true;
    std::vector<ResultColumn> described;
    {
      odbc::Statement shape(*connection_);
      shape.Execute(fmt::format("SELECT * FROM {} WHERE 1 = 0", selection.from));
      described = shape.Columns();
    }
    for (const ResultColumn& column : described)
      selection.columns.push_back({{.name = column.name}});
    AssignTypes(described, selection);
    is_disturbed_ = false;
    return selection;
  }

  std::unique_ptr<Connection> connection_;
  bool is_disturbed_ = false;
};

/// The driver drops offsets and fractions, so the server names the types and spells the values.
class PostgresSnapshot : public StandardSnapshot {
 public:
  PostgresSnapshot(std::unique_ptr<Connection> connected, const ExportRequest& request)
      : StandardSnapshot(std::move(connected)), settings_(postgres::ReadingSettings(request)) {}

  std::string Compare(const SourceColumn& column, std::string_view comparison, const Mark& mark,
                      Axis axis) const override {
    return fmt::format("{} {} {}", SqlName(column.field.name), comparison,
                       postgres::MarkLiteral(mark, axis));
  }

 private:
  std::string DefaultSchema() override {
    return TextAt(Query(connection(), "SELECT current_schema()").at(0), 1);
  }

  void Freeze(std::span<const std::string> tables) override {
    Execute(settings_ + (tables.empty() ? ""
                                        : fmt::format("; LOCK TABLE {} IN ACCESS SHARE MODE",
                                                      Join(tables, ", "))));
    // The first query takes the snapshot.
    Execute("SELECT 1");
  }

 protected:
  void Stream(const std::string& sql, const RowReader& read) override {
    UseCursors(connection(), true);
    StandardSnapshot::Stream(sql, read);
    UseCursors(connection(), false);
  }

  void AssignTypes(std::span<const ResultColumn> described, Selection& selection) override {
    // COALESCE has the type at the bottom of a domain.
    std::vector<std::string> types;
    for (const ResultColumn& column : described)
      types.push_back(
          fmt::format("pg_typeof(coalesce(shape.{}, NULL))::oid::bigint", SqlName(column.name)));
    const Row oids =
        Query(connection(),
              fmt::format(
                  "SELECT {} FROM (SELECT) one LEFT JOIN (SELECT * FROM {} LIMIT 0) shape ON true",
                  Join(types, ", "), selection.from))
            .at(0);
    for (size_t i = 0; i < described.size(); ++i) {
      const int64_t oid = std::stoll(TextAt(oids, i + 1));
      const DeclaredType& declared = described[i].type;
      TargetColumn column;
      postgres::DescribeType(oid, -1, false, column);
      // The driver gives a numeric without limits these.
      const bool has_limits = oid == postgres::kNumeric && declared.size > 0 &&
                              (declared.size != 28 || declared.digits != 6);
      SourceColumn& source = selection.columns[i];
      source.field.type =
          has_limits ? FieldType::Decimal(declared.size, declared.digits.value_or(0)) : column.type;
      source.expression =
          fmt::format(oid == postgres::kTimestampTz ? fmt::runtime("({} AT TIME ZONE 'UTC')::text")
                                                    : fmt::runtime("{}::text"),
                      SqlName(source.field.name));
    }
  }

 private:
  std::string settings_;
};

class OracleSnapshot : public StandardSnapshot {
 public:
  using StandardSnapshot::StandardSnapshot;

  std::string Compare(const SourceColumn& column, std::string_view comparison, const Mark& mark,
                      Axis axis) const override {
    // NOLINTNEXTLINE(bugprone-parent-virtual-call)
    if (axis != Axis::kInstant) return Snapshot::Compare(column, comparison, mark, axis);
    return fmt::format("{} {} TIMESTAMP '{} +00:00'", SqlName(column.field.name), comparison,
                       MarkText(mark, Axis::kLocalTime));
  }

 private:
  std::string DefaultSchema() override {
    return TextAt(
        Query(connection(), "SELECT SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA') FROM dual").at(0), 1);
  }

  void Freeze(std::span<const std::string> /*tables*/) override {
    Execute("SET TRANSACTION READ ONLY");
  }

 protected:
  void AssignTypes(std::span<const ResultColumn> described, Selection& selection) override {
    StandardSnapshot::AssignTypes(described, selection);
    for (size_t i = 0; i < described.size(); ++i) {
      const std::string& name = described[i].type.name;
      SourceColumn& column = selection.columns[i];
      FieldType& type = column.field.type;
      column.expression = oracle::AsExactText(SqlName(column.field.name), name);
      // All but the BINARY_ types are decimals, and what a query computes has any scale.
      const bool is_loose =
          type.kind == Kind::kFloat || (type.IsNumber() && !selection.query.empty());
      if (is_loose && !name.starts_with("BINARY_")) type = FieldType::FreeDecimal();
      if (name == "DATE") type = FieldType::Clock(Kind::kTimestamp, 0);
      if (name.starts_with("TIMESTAMP"))
        type = FieldType::Clock(name.ends_with("ZONE") ? Kind::kInstant : Kind::kTimestamp);
    }
  }
};

}  // namespace
}  // namespace wharf::odbc

namespace wharf {

std::shared_ptr<Snapshot> SnapshotOdbc(const ExportRequest& request) {
  auto [connection, dialect] = odbc::OpenSession(request.source, request.source_password_file);
  if (dialect == odbc::Dialect::kOracle)
    return std::make_shared<odbc::OracleSnapshot>(std::move(connection));
  if (dialect == odbc::Dialect::kPostgres)
    return std::make_shared<odbc::PostgresSnapshot>(std::move(connection), request);
  return std::make_shared<odbc::StandardSnapshot>(std::move(connection));
}

}  // namespace wharf
