#include "connectors/sqlite/sqlite_snapshot.h"

#include <algorithm>
#include <filesystem>

#include "base/strings.h"
#include "connectors/sql/text_rows.h"
#include "connectors/sqlite/catalog.h"
#include "connectors/sqlite/column_types.h"
#include "connectors/sqlite/row_reader.h"

namespace wharf::sqlite {
namespace {

std::string Existing(const std::string& path) {
  if (!std::filesystem::exists(path)) throw Error(Code::kNotFound, "{} does not exist", path);
  return path;
}

class SqliteSnapshot : public Snapshot {
 public:
  SqliteSnapshot(const std::string& path, const ExportRequest& request)
      : path_(Existing(path)), handle_(path, SQLITE_OPEN_READWRITE, request.lock_timeout) {
    // Only a connection that may write can roll back what a crashed writer left.
    handle_.Query("PRAGMA query_only = ON");
    // Else a quoted name that matches no column would be taken for a text.
    sqlite3_db_config(handle_.get(), SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
  }

  std::string Name() const override { return path_; }
  std::string Identity() override { return std::filesystem::canonical(path_); }
  std::string System() const override { return "sqlite"; }
  std::string LocalPath() const override { return path_; }
  bool IsLost() override { return false; }

  std::vector<ListedTable> ListTables(const std::string& /*schema*/) override {
    std::vector<ListedTable> tables;
    for (const auto& row : handle_.Query(R"(
SELECT t.name, p.name FROM pragma_table_list AS t LEFT JOIN pragma_foreign_key_list(t.name) AS k
LEFT JOIN sqlite_schema AS p ON p.type = 'table' AND p.name = k."table" COLLATE NOCASE
WHERE t.schema = 'main' AND t.type = 'table' AND t.name NOT GLOB 'sqlite_*' ORDER BY 1)")) {
      if (tables.empty() || tables.back().name.name != row[0]) tables.push_back({{"", row[0]}});
      if (!row[1].empty()) tables.back().parents.push_back({"", row[1]});
    }
    return tables;
  }

  void Begin(std::span<const TableName> /*tables*/, const std::string& /*query*/) override {
    handle_.Query("BEGIN; SELECT 1 FROM sqlite_schema LIMIT 1");
  }

  std::optional<Selection> SelectTable(const TableName& name, bool /*alone*/) override {
    const std::optional<Relation> relation =
        DescribeRelation(handle_, name.schema == "main" ? name.name : name.Text());
    if (!relation) return std::nullopt;
    const Table& table = relation->table;
    Selection selection = {.from = table.sql_name, .primary_key = table.primary_key};
    for (const TargetColumn& column : table.columns) Add(column, selection);
    return selection;
  }

  Selection SelectQuery(const std::string& query) override {
    Selection selection = {.from = Subquery(query), .query = query};
    const sqlite::Statement shape = handle_.Prepare("SELECT * FROM " + selection.from);
    for (int i = 0; i < sqlite3_column_count(shape.get()); ++i) {
      const char* declared = sqlite3_column_decltype(shape.get(), i);
      TargetColumn column = {.name = sqlite3_column_name(shape.get(), i),
                             .native_type = declared == nullptr ? "" : declared};
      DescribeType(column, true);
      Add(column, selection);
    }
    return selection;
  }

  /// A column can hold anything. What is no number or date is read, to be reported.
  std::string Compare(const SourceColumn& column, std::string_view comparison, const Mark& mark,
                      Axis axis) const override {
    const std::string name = SqlName(column.field.name);
    // Texts sort above all numbers, and a float may lie just beside the decimal that it stands for.
    if (axis == Axis::kNumber)
      return fmt::format("{} {} {}", name, comparison, mark.whole + (comparison == "<" ? 1 : -1));
    return fmt::format("typeof({0}) <> 'text' OR coalesce(unixepoch({0}) {1} {2}, 1)", name,
                       comparison, mark.whole + (comparison == "<" ? 2 : -1));
  }

  std::unique_ptr<Scan> OpenScan(const Reading& reading) override {
    std::vector<bool> takes_bytes;
    for (const size_t index : reading.columns) {
      const Kind kind = reading.selection.columns[index].field.type.kind;
      takes_bytes.push_back(kind == Kind::kBinary || kind == Kind::kString);
    }
    return ScanTextRows(reading, BytesAs::kThemselves,
                        [this, takes_bytes, sql = Statement(reading, reading.condition)](
                            const RowReader& read) { ReadRows(handle_, sql, read, takes_bytes); });
  }

 private:
  void Add(TargetColumn column, Selection& selection) const {
    SourceColumn& added =
        selection.columns.emplace_back(Field{column.name, column.type, column.nullable});
    FieldType& type = added.field.type;
    if (type.kind == Kind::kNull) {
      type = TypeOfValues(SqlName(column.name), selection.from);
      return;
    }
    // Nanoseconds are rare, and would limit the years that a Parquet column can hold.
    if (type.IsClock())
      type = {.kind = type.kind, .scale = 6, .free_scale = type.kind == Kind::kTimestamp};
    if (LowerAscii(column.scratch_type).ends_with(SqlName("nocase")))
      column.native_type = column.scratch_type;
    column.has_default = column.generated = false;
    added.native = std::move(column);
  }

  /// For a column that declares none.
  FieldType TypeOfValues(const std::string& name, const std::string& from) const {
    const Rows found = handle_.Query(fmt::format("SELECT DISTINCT typeof({}) FROM {}", name, from));
    const auto holds = [&](const char* storage) {
      return std::ranges::contains(found, Rows::value_type{storage});
    };
    if (holds("blob")) return FieldType::Of(Kind::kBinary);
    if (holds("text")) return FieldType::Of(Kind::kString);
    if (holds("real")) return FieldType::Float();
    return holds("integer") ? FieldType::Integer() : FieldType::Of(Kind::kString);
  }

  std::string path_;
  Handle handle_;
};

}  // namespace
}  // namespace wharf::sqlite

namespace wharf {

std::shared_ptr<Snapshot> SnapshotSqlite(const std::string& path, const ExportRequest& request) {
  return std::make_shared<sqlite::SqliteSnapshot>(path, request);
}

}  // namespace wharf
