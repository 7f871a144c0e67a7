#include "connectors/mysql/catalog.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/strings.h"
#include "connectors/mysql/column_types.h"

namespace wharf::mysql {
namespace {

/// A condition on the columns `<prefix>_schema` and `<prefix>_name` of information_schema.
std::string Naming(const TableName& name, std::string_view prefix = "table") {
  return fmt::format("{0}_schema = {1} AND {0}_name = {2}", prefix, Literal(name.schema),
                     Literal(name.name));
}

void ReadColumns(Connection& connection, const TableName& name, Relation& relation) {
  const bool spells_null = connection.is_mariadb();
  for (const Row& row :
       connection.Query("SELECT column_name, column_type, character_set_name, collation_name, "
                        "column_comment, is_nullable, "
                        "column_default IS NOT NULL, column_default, extra, generation_expression "
                        "FROM information_schema.columns WHERE " +
                        Naming(name) + " ORDER BY ordinal_position")) {
    TargetColumn column = DescribeColumn(row[0], {row[1], row[2], row[3], row[4]});
    const bool counts = row[8].contains("auto_increment");
    if (counts) relation.auto_increment_column = column.name;
    column.nullable = row[5] == "YES";
    column.has_default = counts || (row[6] == "1" && (!spells_null || row[7] != "NULL"));
    column.generated = !row[9].empty();
    relation.table.columns.push_back(std::move(column));
  }
}

void ReadKeys(Connection& connection, const TableName& name, Relation& relation) {
  for (const Row& row : connection.Query("SELECT constraint_name, column_name, ordinal_position "
                                         "FROM information_schema.key_column_usage WHERE " +
                                         Naming(name) + " ORDER BY ordinal_position")) {
    if (row[0] == "PRIMARY") relation.table.primary_key.push_back(row[1]);
    if (row[2] == "1") {
      relation.constrained_columns[row[0]] = row[1];
    } else {
      relation.constrained_columns.erase(row[0]);
    }
  }
}

void ReadReferences(Connection& connection, const TableName& name, bool own_only, Table& table) {
  for (const Row& key : connection.Query(
           fmt::format("SELECT constraint_schema, table_name, constraint_name, delete_rule NOT IN "
                       "('RESTRICT', 'NO ACTION') OR update_rule NOT IN "
                       "('RESTRICT', 'NO ACTION') FROM information_schema.referential_constraints "
                       "WHERE unique_constraint_schema = {0} AND "
                       "referenced_table_name = {1}{2}",
                       Literal(name.schema), Literal(name.name),
                       own_only ? fmt::format(" AND constraint_schema = {} AND table_name = {}",
                                              Literal(name.schema), Literal(name.name))
                                : ""))) {
    const TableName from = {key[0], key[1]};
    Reference reference = {.from_table = SqlNameOf(from),
                           .cascades = key[3] == "1",
                           .is_own = SqlNameOf(from) == table.sql_name};
    for (const Row& pair : connection.Query(
             fmt::format("SELECT column_name, referenced_column_name FROM "
                         "information_schema.key_column_usage WHERE {} AND constraint_name = {} "
                         "AND referenced_column_name IS NOT NULL ORDER BY ordinal_position",
                         Naming(from), Literal(key[2])))) {
      reference.columns.push_back(pair[0]);
      reference.referenced_columns.push_back(pair[1]);
    }
    table.references.push_back(std::move(reference));
  }
}

/// A view's stored definition spells every table in full.
bool Mentions(std::string_view definition, const TableName& name) {
  return definition.contains(Enclose(name.schema, '`') + "." + Enclose(name.name, '`')) ||
         definition.contains(SqlNameOf(name));
}

void ReadViewsOn(Connection& connection, const TableName& name, Table& table) {
  for (const Row& row : connection.Query(
           "SELECT table_schema, table_name, view_definition FROM information_schema.views")) {
    if (Mentions(row[2], name))
      table.dependents.push_back("the view " + SqlNameOf({row[0], row[1]}));
  }
}

void ReadEngineBehindView(Connection& connection, const TableName& name, Relation& relation) {
  const std::string definition = connection.Value(
      "SELECT MAX(view_definition) FROM information_schema.views WHERE " + Naming(name));
  for (const Row& row :
       connection.Query("SELECT table_schema, table_name, t.engine FROM information_schema.tables "
                        "t JOIN information_schema.engines e "
                        "ON e.engine = t.engine WHERE e.transactions <> 'YES'")) {
    if (Mentions(definition, {row[0], row[1]})) relation.engine = row[2];
  }
  relation.has_transactions = relation.engine.empty();
}

}  // namespace

std::string SqlNameOf(const TableName& name) {
  return SqlName(name.schema) + "." + SqlName(name.name);
}

std::optional<TableName> FindTable(Connection& connection, const TableName& name) {
  for (const std::string& spelling : {name.name, LowerAscii(name.name)}) {
    const std::vector<Row> found =
        connection.Query("SELECT table_schema, table_name FROM information_schema.tables WHERE " +
                         Naming({name.schema, spelling}));
    if (!found.empty()) return TableName{found[0][0], found[0][1]};
  }
  return std::nullopt;
}

std::string HasRights(const std::string& schema, std::initializer_list<std::string_view> rights) {
  return fmt::format(
      "(SELECT COUNT(DISTINCT privilege_type) FROM (SELECT grantee, privilege_type FROM "
      "information_schema.user_privileges UNION ALL "
      "SELECT grantee, privilege_type FROM information_schema.schema_privileges WHERE {} "
      "LIKE table_schema AND privilege_type <> 'SELECT') p "
      "WHERE REPLACE(grantee, '''', '') = CURRENT_USER() AND privilege_type IN ('{}')) = {}",
      Literal(schema), fmt::join(rights.begin(), rights.end(), "', '"), rights.size());
}

bool ClashesOnlyOnKey(Connection& connection, const TableName& name, const Relation& relation) {
  const bool numbers_rows =
      !relation.auto_increment_column.empty() &&
      !std::ranges::contains(relation.table.primary_key, relation.auto_increment_column);
  if (relation.has_triggers || numbers_rows || relation.engine != "InnoDB") return false;
  // Triggers are hidden from a user without that right.
  return connection.Value(fmt::format(
             "SELECT {} AND NOT EXISTS (SELECT 1 FROM information_schema.statistics WHERE {} AND "
             "non_unique = 0 AND (index_name <> 'PRIMARY' OR sub_part IS NOT NULL))",
             HasRights(name.schema, {"INSERT", "UPDATE", "TRIGGER"}), Naming(name))) == "1";
}

std::vector<Routine> DescribeProcedures(Connection& connection, const TableName& name) {
  const std::string is_it = Naming(name, "specific") + " AND routine_type = 'PROCEDURE'";
  if (connection
          .Query("SELECT 1 FROM information_schema.routines WHERE routine_type = 'PROCEDURE' AND " +
                 Naming(name, "routine"))
          .empty())
    return {};
  Routine routine = {"CALL " + SqlNameOf(name)};
  for (const Row& row : connection.Query("SELECT parameter_name, dtd_identifier, "
                                         "character_set_name, collation_name, parameter_mode "
                                         "FROM information_schema.parameters WHERE " +
                                         is_it + " ORDER BY ordinal_position")) {
    if (row[4] != "IN") throw NotOnlyInputs(name);
    routine.parameters.push_back(DescribeColumn(row[0], {row[1], row[2], row[3]}));
  }
  return {routine};
}

Relation DescribeRelation(Connection& connection, const TableName& name, Mode mode) {
  const std::vector<Row> found = connection.Query(fmt::format(
      "SELECT t.engine, e.transactions, COALESCE(data_length, 0), COALESCE(table_rows, 0), "
      "EXISTS (SELECT 1 FROM information_schema.triggers WHERE event_object_schema = {1} AND "
      "event_object_table = {2}), "
      "EXISTS (SELECT 1 FROM information_schema.table_constraints WHERE constraint_type IN "
      "('CHECK', 'FOREIGN KEY') AND {0}) "
      "FROM information_schema.tables t LEFT JOIN information_schema.engines e ON e.engine = "
      "t.engine WHERE {0}",
      Naming(name), Literal(name.schema), Literal(name.name)));
  if (found.empty())
    throw Error(Code::kUnavailable, "the table {} was dropped just now", SqlNameOf(name));
  const Row& storage = found.front();
  Relation relation = {.table = {.sql_name = SqlNameOf(name), .is_indirect = storage[0].empty()},
                       .engine = storage[0],
                       .has_transactions = storage[1] == "YES",
                       .bytes = std::stoull(storage[2]),
                       .rows = std::stoull(storage[3]),
                       .has_triggers = storage[4] == "1",
                       .has_named_constraints = storage[5] == "1"};
  if (relation.table.is_indirect) ReadEngineBehindView(connection, name, relation);
  ReadColumns(connection, name, relation);
  ReadKeys(connection, name, relation);
  if (mode != Mode::kAppend || relation.has_named_constraints)
    ReadReferences(connection, name, mode == Mode::kAppend, relation.table);
  if (mode == Mode::kRecreate) ReadViewsOn(connection, name, relation.table);
  return relation;
}

}  // namespace wharf::mysql
