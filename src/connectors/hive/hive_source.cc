#include "connectors/hive/hive_source.h"

#include <algorithm>
#include <ranges>

#include "base/strings.h"
#include "connectors/hive/result_spool.h"
#include "connectors/hive/selection.h"
#include "connectors/hive/sql_text.h"
#include "connectors/hive/table_survey.h"
#include "connectors/sql/snapshot.h"
#include "engine/sql_condition.h"
#include "types/mapped_scan.h"
#include "types/names.h"

namespace wharf {
namespace hive {
namespace {

/// What a table and a query have in common. Wharf applies `--where` to both, so that its meaning
/// does not depend on the way by which rows come.
class ServedSource : public Source {
 public:
  const Schema& schema() const override { return schema_; }
  bool HasNames() const override { return true; }
  const Provenance& provenance() const override { return provenance_; }
  bool IsLost() override { return session_.IsLost(); }

 protected:
  explicit ServedSource(const Address& address)
      : session_(address),
        catalog_(session_),
        provenance_{.opened_at = std::chrono::system_clock::now(), .can_reopen = true} {}

  mutable Session session_;
  mutable Catalog catalog_;
  Provenance provenance_;
  Schema schema_;
};

class QuerySource : public ServedSource {
 public:
  QuerySource(const Address& address, const std::string& given) : ServedSource(address) {
    const std::string query = given.substr(0, given.find_last_not_of("; \t\r\n") + 1);
    RequireQuery(query);
    provenance_.identity = fmt::format("{}/{} {}", address.Name(), address.database, query);
    session_.Execute(query);
    std::vector<DeclaredColumn> columns;
    for (const auto& [name, type] : session_.Columns())
      columns.push_back({name, ColumnType::Parse(type)});
    if (session_.IsSpark() && std::ranges::any_of(columns, IsNested)) RunAsJson(query, columns);

    schema_ = SchemaOf(columns, catalog_.SecondDigits());
    std::vector<FieldType> types;
    for (const auto& [column, field] : std::views::zip(columns, schema_)) {
      // Hive does not say what is within it.
      if (IsNested(column) && !field.type.IsNested()) field.type = FieldType::Of(Kind::kJson);
      types.push_back(field.type.kind == Kind::kJson ? field.type
                                                     : column.type.Field(catalog_.SecondDigits()));
    }
    MakeNamesUnique(schema_, "the query");
    spool_ = std::make_unique<ResultSpool>(session_, "the query", std::move(types));
  }

  std::string BaseName() const override { return ""; }
  std::vector<std::string> Notes() const override { return {}; }
  std::optional<uint64_t> Bytes() const override { return std::nullopt; }
  std::optional<uint64_t> RowCount() const override { return std::nullopt; }
  bool Covers(const std::string& /*path*/) const override { return false; }
  std::unique_ptr<Scan> OpenScan(const ScanOptions& options) const override {
    return spool_->OpenScan(options.batch_bytes);
  }

 private:
  static bool IsNested(const DeclaredColumn& column) {
    const std::string& name = column.type.name;
    return name == "array" || name == "map" || name == "struct";
  }

  /// Hive has no session that only reads, so a slip is caught here.
  static void RequireQuery(std::string_view query) {
    while (true) {
      query.remove_prefix(std::min(query.find_first_not_of("( \t\r\n"), query.size()));
      const std::string_view end = query.starts_with("--") ? "\n" : "*/";
      if ((!query.starts_with("--") && !query.starts_with("/*")) || !query.contains(end)) break;
      query.remove_prefix(query.find(end) + end.size());
    }
    std::vector<std::string> words = NamesIn(LowerAscii(query));
    const std::string first = words.empty() ? "" : words.front();
    const auto writes = [](const std::string& word, const std::string& next) {
      return word == "insert" && (next == "into" || next == "overwrite");
    };
    if ((first != "select" && first != "with") ||
        std::ranges::adjacent_find(words, writes) != words.end())
      throw Error(Code::kUsage, "--query takes a SELECT");
  }

  void RunAsJson(const std::string& query, std::vector<DeclaredColumn>& columns) {
    const TextRows described = catalog_.DescribeInFull("DESCRIBE QUERY " + query);
    std::vector<std::string> aliases;
    std::vector<std::string> values;
    for (const auto& [column, row] : std::views::zip(columns, described)) {
      column.type = ColumnType::Parse(row.at(1));
      aliases.push_back(fmt::format("column_{}", aliases.size() + 1));
      values.push_back(ExactValue(aliases.back(), column.type, true));
    }
    session_.Execute(fmt::format("SELECT {} FROM {} q({})", Join(values, ", "), Subquery(query),
                                 Join(aliases, ", ")));
  }

  std::unique_ptr<ResultSpool> spool_;
};

class TableSource : public ServedSource {
 public:
  TableSource(const Address& address, const ExportRequest& request) : ServedSource(address) {
    const TableName name = catalog_.Resolve(TableName::Parse(request.source_table));
    std::optional<Definition> table = catalog_.Describe(name);
    if (!table)
      throw Error(Code::kNotFound, "{} has no table {}", address.Name(), Quoted(name.Text()));
    table_ = std::move(*table);
    columns_ = table_.AllColumns();
    schema_ = SchemaOf(columns_, catalog_.SecondDigits());
    survey_ = SurveyTable(session_, table_, request);
    provenance_.identity = fmt::format("{} {}", address.Name(), name.Text());
    provenance_.table = catalog_.NameOf(name);
    if (survey_.files != nullptr) provenance_.files = VersionsOf(survey_.files->members());
  }

  std::string BaseName() const override { return table_.name.name; }
  std::vector<std::string> Notes() const override {
    if (survey_.files != nullptr) return {};
    return {
        fmt::format("{} is read through the server, because it {}", RowsName(), survey_.obstacle)};
  }
  std::optional<uint64_t> Bytes() const override {
    return survey_.files != nullptr ? survey_.files->Bytes() : std::nullopt;
  }
  std::optional<uint64_t> RowCount() const override {
    return survey_.files != nullptr ? survey_.files->RowCount() : std::nullopt;
  }
  bool Covers(const std::string& path) const override {
    return std::ranges::any_of(survey_.listings,
                               [&](const Listing& listing) { return listing.Covers(path); });
  }
  std::vector<std::string> PartitionKeys() const override {
    return std::ranges::to<std::vector>(NameIndex(table_.keys).names());
  }

  bool SurveyStructure() override {
    provenance_.files.clear();
    survey_.obstacle = "has files whose values only the server can tell";
    return std::exchange(survey_.files, nullptr) != nullptr;
  }

  std::unique_ptr<Scan> OpenScan(const ScanOptions& options) const override {
    if (survey_.files != nullptr) return survey_.files->OpenScan(options);
    std::vector<size_t> read;
    for (size_t i = 0; i < schema_.size(); ++i) {
      if (options.wanted[i]) read.push_back(i);
    }
    const std::string condition = Condition(options.bounds);
    if (spool_ == nullptr || condition != condition_ || !std::ranges::includes(read_, read))
      Select(std::move(read), condition);
    return MapBatches(spool_->OpenScan(options.batch_bytes),
                      [read = read_, width = schema_.size()](Batch& batch) {
                        const std::vector<Column> fetched = std::exchange(
                            batch.columns, std::vector(width, Column({}, batch.rows)));
                        for (const auto& [index, column] : std::views::zip(read, fetched))
                          batch.columns[index] = column;
                      });
  }

 private:
  std::string RowsName() const { return "table " + table_.name.Text(); }

  std::string Condition(std::span<const Bound> bounds) const {
    std::vector<std::string> conditions;
    if (survey_.chosen) conditions.push_back(Among(table_.keys, *survey_.chosen));
    for (const Bound& bound : bounds) conditions.push_back(Within(columns_[bound.field], bound));
    std::erase(conditions, "");
    return Join(conditions, " AND ");
  }

  void Select(std::vector<size_t> read, const std::string& condition) const {
    std::vector<std::string> values;
    std::vector<FieldType> types;
    for (const size_t index : read) {
      values.push_back(ExactValue(columns_[index].name, columns_[index].type, session_.IsSpark()));
      types.push_back(columns_[index].type.Field(catalog_.SecondDigits()));
    }
    if (read.empty()) {
      values = {"1"};
      types = {FieldType::Integer()};
    }
    spool_.reset();
    // Otherwise Spark fails on the name of a partition for NULL, which it casts to the key's type.
    if (!condition.empty() && !table_.keys.empty() && session_.IsSpark())
      session_.Execute("SET spark.sql.ansi.enabled=false");
    session_.Execute(fmt::format("SELECT {} FROM {}{}{}", Join(values, ", "),
                                 Identifier(table_.name), condition.empty() ? "" : " WHERE ",
                                 condition));
    spool_ = std::make_unique<ResultSpool>(session_, RowsName(), std::move(types));
    read_ = std::move(read);
    condition_ = condition;
  }

  Definition table_;
  std::vector<DeclaredColumn> columns_;
  TableSurvey survey_;
  // The last statement that was run, whose rows serve each scan that they can.
  mutable std::unique_ptr<ResultSpool> spool_;
  mutable std::vector<size_t> read_;
  mutable std::string condition_;
};

}  // namespace
}  // namespace hive

std::unique_ptr<Source> OpenHiveSource(const std::string& url, const ExportRequest& request) {
  const auto address = hive::Address::Parse(url, request.source_password_file);
  if (!request.source_table.empty()) return std::make_unique<hive::TableSource>(address, request);
  if (!request.partition.empty()) throw Error(Code::kUsage, "--partition needs --source-table");
  if (!request.query.empty()) return std::make_unique<hive::QuerySource>(address, request.query);
  hive::Session session(address);
  const std::vector<std::string> names = hive::Catalog(session).Tables(address.database);
  throw Error(Code::kUsage, "Hive as the source needs --source-table or --query")
      .Hint(names.empty() ? "" : "its tables are " + QuotedList(names));
}

}  // namespace wharf
