#include "connectors/mysql/mysql_snapshot.h"

#include <algorithm>

#include "connectors/mysql/catalog.h"
#include "connectors/mysql/snapshots.h"
#include "connectors/mysql/source_columns.h"
#include "connectors/sql/text_rows.h"

namespace wharf::mysql {
namespace {

/// Sessions cannot share a snapshot without locking the tables, so there is just one.
class MysqlSnapshot : public Snapshot {
 public:
  MysqlSnapshot(Address address, const ExportRequest& request)
      : address_(std::move(address)), connection_(address_, request.lock_timeout) {
    // The user's SQL means what it does in any other client. A slow target holds the rows back.
    connection_.Run("SET sql_mode = DEFAULT, net_write_timeout = 86400");
    MarkAsOwnSource(connection_);
    schema_ = connection_.Value("SELECT DATABASE()");
  }

  std::string Name() const override { return address_.Name(); }
  std::string System() const override { return connection_.is_mariadb() ? "mariadb" : "mysql"; }
  std::string Identity() override {
    Address place = address_;
    place.settings.erase("user");
    return place.Name();
  }

  bool IsLost() override {
    try {
      connection_.Run("DO 0");
      return false;
    } catch (const Error&) {
      return true;
    }
  }

  std::vector<ListedTable> ListTables(const std::string& schema) override {
    const std::string name = Literal(Located({schema}).schema);
    std::vector<ListedTable> tables;
    for (const Row& row : connection_.Query(
             "SELECT table_schema, table_name FROM information_schema.tables WHERE table_type IN "
             "('BASE TABLE', 'SYSTEM VERSIONED') AND table_schema = " +
             name))
      tables.push_back({{row[0], row[1]}});
    for (const Row& row : connection_.Query(
             "SELECT table_schema, table_name, referenced_table_schema, referenced_table_name FROM "
             "information_schema.key_column_usage WHERE referenced_table_name IS NOT NULL AND "
             "table_schema = " +
             name)) {
      const auto child = std::ranges::find(tables, TableName{row[0], row[1]}, &ListedTable::name);
      if (child != tables.end()) child->parents.push_back({row[2], row[3]});
    }
    return tables;
  }

  /// The server refuses to read a table that was replaced after the snapshot.
  void Begin(std::span<const TableName> tables, const std::string& /*query*/) override {
    connection_.Run("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ");
    connection_.Run("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY");
    for (const TableName& table : tables) {
      const std::optional<TableName> found = FindTable(connection_, Located(table));
      try {
        if (found)
          connection_.Query(
              fmt::format("SELECT 1 FROM {}.{} LIMIT 0", Quote(found->schema), Quote(found->name)));
      } catch (const ServerError& error) {
        if (!error.IsDenial()) throw;
      }
    }
  }

  std::optional<Selection> SelectTable(const TableName& name, bool /*alone*/) override {
    return FindTable(connection_, Located(name)).transform([&](const TableName& found) {
      return DescribeTable(connection_, found);
    });
  }
  Selection SelectQuery(const std::string& query) override {
    return DescribeQuery(connection_, query);
  }
  std::string Quote(const std::string& name) const override { return Backquoted(name); }

  std::unique_ptr<Scan> OpenScan(const Reading& reading) override {
    const Selection& selection = reading.selection;
    // Within another query, MariaDB would pass over its ORDER BY.
    const bool runs_as_given =
        !selection.query.empty() && reading.condition.empty() &&
        std::ranges::all_of(selection.columns, &std::string::empty, &SourceColumn::expression);
    return ScanTextRows(
        reading, BytesAs::kThemselves,
        [this, runs_as_given, columns = reading.columns,
         sql = runs_as_given ? selection.query
                             : Statement(reading, reading.condition)](const RowReader& read) {
          if (!runs_as_given) return Read(sql, read);
          std::vector<std::optional<std::string_view>> chosen(columns.size());
          Read(sql, [&](auto row) {
            for (size_t i = 0; i < columns.size(); ++i) chosen[i] = row[columns[i]];
            read(chosen);
          });
        });
  }

 private:
  TableName Located(TableName name) const {
    if (name.schema.empty()) name.schema = schema_;
    if (!name.schema.empty()) return name;
    throw Error(Code::kUsage, "the MySQL URL names no database").Hint("add /DATABASE to it");
  }

  /// Where the reader gives up, the rows that are left would otherwise all have to arrive.
  void Read(const std::string& sql, const RowReader& read) {
    try {
      connection_.Read(sql, [&](auto row) {
        try {
          read(row);
        } catch (...) {
          connection_.Interrupt(address_);
          throw;
        }
      });
    } catch (...) {
      connection_.ForgetInterruption();
      throw;
    }
  }

  Address address_;
  Connection connection_;
  std::string schema_;
};

}  // namespace
}  // namespace wharf::mysql

namespace wharf {

std::shared_ptr<Snapshot> SnapshotMysql(const std::string& url, const ExportRequest& request) {
  return std::make_shared<mysql::MysqlSnapshot>(
      mysql::Address::Parse(url, request.source_password_file), request);
}

}  // namespace wharf
