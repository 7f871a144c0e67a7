#include "connectors/odbc/standard_database.h"

#include "base/strings.h"
#include "connectors/odbc/names.h"
#include "engine/options.h"

namespace wharf::odbc {

std::optional<Table> StandardDatabase::OpenTable(const TableName& name) {
  const std::optional<TableName> found = Locate(name);
  table_exists_ = found.has_value();
  if (!found) return std::nullopt;
  Relation relation = DescribeRelation(*connection_, *found);
  Complete(relation);
  return std::move(relation.table);
}

std::optional<TableName> StandardDatabase::Locate(const TableName& name) {
  return LocateTable(*connection_, name);
}

void StandardDatabase::Complete(Relation& relation) {
  for (size_t i = 0; i < relation.types.size(); ++i)
    DescribeStandardType(relation.types[i], relation.table.columns[i]);
}

TargetColumn StandardDatabase::NewColumn(const Field& field) const {
  if (offered_.empty()) offered_ = ListOfferedTypes(*connection_);
  return NewStandardColumn(field, offered_);
}

Error StandardDatabase::CannotDo(std::string_view what, std::string_view why) const {
  return {Code::kRefused, "{} cannot be made safe on {} through ODBC, because {}", what,
          connection_->Info(SQL_DBMS_NAME), why};
}

std::string StandardDatabase::CauseOfMerge(const Recipe& recipe) const {
  if (!request_.replace_where.empty()) return "--replace-where";
  if (request_.MatchesByKey()) return fmt::format("--mode {}", ModeName(request_.mode));
  return request_.key.empty()
             ? fmt::format("--mode {} of a table where {}", ModeName(request_.mode), recipe.reason)
             : "--key";
}

void StandardDatabase::Adapt(Recipe& recipe, const LoadSpec& spec) {
  if (recipe.merge)
    throw CannotDo(CauseOfMerge(recipe),
                   "it needs temporary tables, which differ from server to server");
  const bool creates = recipe.shape == Recipe::Shape::kCreate;
  if (creates && table_exists_) {
    throw CannotDo("--mode recreate", "the driver cannot tell what depends on the table")
        .Hint("use --mode overwrite, which keeps the table");
  }
  if ((creates || !spec.added.empty()) && connection_->definitions_commit()) {
    throw CannotDo(creates ? "creating the table" : "--add-columns", "a failure would not undo it")
        .Hint("define the table first");
  }
  if (request_.online)
    throw CannotDo("--online", "the driver cannot tell whether readers would wait");
  recipe.locks = {"those that the server takes for these statements"};
}

void StandardDatabase::Refine(Recipe& recipe, const LoadSpec& spec) {
  Adapt(recipe, spec);
  if (recipe.merge) {
    recipe.merge->insert_suffix = insert_suffix_;
    return;
  }
  recipe.name += ListsRows() ? ", multi-row INSERT" : ", insert arrays";
  if (recipe.isolates) recipe.name += " under savepoints";
  if (recipe.reason.empty()) recipe.reason = "one transaction holds all the rows";
  recipe.bulk_statement = PlanInsert(recipe.destination, spec.columns, insert_suffix_).Sql();
}

std::string StandardDatabase::IndexScratch(const std::string& /*name*/,
                                           std::span<const std::string> /*columns*/) const {
  return "";
}

std::string StandardDatabase::RowsDiffer(std::span<const TargetColumn> /*columns*/,
                                         std::string_view /*a*/, std::string_view /*b*/) const {
  throw CannotDo("comparing rows", "standard SQL cannot compare text byte for byte");
}

InsertPlan StandardDatabase::PlanInsert(const std::string& table,
                                        std::span<const TargetColumn> columns,
                                        std::string_view suffix) const {
  InsertPlan plan = {
      fmt::format("INSERT INTO {} ({}){}", table, SqlNames(NamesOf(columns)), suffix)};
  plan.lists_rows = ListsRows();
  for (const TargetColumn& column : columns) plan.parameters.push_back(ParameterFor(column));
  return plan;
}

std::unique_ptr<BulkWriter> StandardDatabase::OpenWriter(const Recipe& recipe,
                                                         const LoadSpec& spec) {
  return std::make_unique<ArrayWriter>(
      *connection_, PlanInsert(recipe.destination, spec.columns, insert_suffix_));
}

std::unique_ptr<BulkWriter> StandardDatabase::OpenScratchWriter(const ScratchTable& table) {
  return std::make_unique<ArrayWriter>(*connection_, PlanInsert(table.name, table.columns, ""));
}

uint64_t StandardDatabase::Execute(const std::string& sql) {
  Statement statement(*connection_);
  statement.Execute(sql);
  return statement.CountAffected().value_or(0);
}

void StandardDatabase::Read(const std::string& sql, const RowReader& read) {
  std::vector<std::string> selected;
  bool wraps = false;
  {
    Statement probe(*connection_);
    probe.Prepare(sql);
    for (const ResultColumn& column : probe.Columns()) {
      const std::string exact = AsExactText(column);
      wraps |= !exact.empty();
      selected.push_back(exact.empty() ? SqlName(column.name) : exact);
    }
  }
  Statement statement(*connection_);
  statement.Execute(wraps ? fmt::format("SELECT {} FROM ({}) q", Join(selected, ", "), sql) : sql);
  std::vector<std::optional<std::string_view>> values;
  statement.ForEachRow([&](const Row& row) {
    values.assign(row.begin(), row.end());
    read(values);
  });
}

/// Not every server has RELEASE, and a savepoint replaces an older one of its name.
void StandardDatabase::Savepoint(SavepointStep step) {
  Database::Savepoint(step == SavepointStep::kKeep ? SavepointStep::kSet : step);
}

}  // namespace wharf::odbc
