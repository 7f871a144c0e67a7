#include "connectors/sqlite/catalog.h"

#include <algorithm>

#include "base/strings.h"
#include "connectors/sqlite/column_types.h"

namespace wharf::sqlite {
namespace {

void ReadColumns(const Handle& handle, const std::string& name, bool is_strict, Table& table) {
  const std::string literal = Enclose(name, '\'');
  for (const auto& row : handle.Query(fmt::format(
           "SELECT name FROM pragma_table_info({}) WHERE pk > 0 ORDER BY pk", literal))) {
    table.primary_key.push_back(row[0]);
  }
  for (
      const auto& row : handle.Query(fmt::format(
          R"(SELECT name, type, "notnull", dflt_value IS NOT NULL, hidden > 1 FROM pragma_table_xinfo({}) WHERE hidden <> 1)",
          literal))) {
    TargetColumn column = {.name = row[0],
                           .native_type = row[1],
                           .nullable = row[2] == "0",
                           .has_default = row[3] == "1",
                           .generated = row[4] == "1"};
    // Such a column is the row's id, and SQLite would replace a NULL in it with the next number.
    if (table.primary_key == std::vector{column.name} &&
        EqualsIgnoringAsciiCase(column.native_type, "integer")) {
      column.nullable = false;
      column.has_default = true;
    }
    DescribeType(column, is_strict);
    const char* collation = nullptr;
    sqlite3_table_column_metadata(handle.get(), "main", name.c_str(), column.name.c_str(), nullptr,
                                  &collation, nullptr, nullptr, nullptr);
    column.scratch_type =
        fmt::format("{} COLLATE {}", column.type.kind == Kind::kNull ? "" : column.native_type,
                    SqlName(collation == nullptr ? "BINARY" : collation));
    table.columns.push_back(std::move(column));
  }
}

void ReadReferences(const Handle& handle, const std::string& name, Table& table) {
  for (const auto& row : handle.Query(fmt::format(R"(
SELECT s.name, k.seq, k."from", k."to", k.on_delete NOT IN ('NO ACTION', 'RESTRICT') OR k.on_update NOT IN ('NO ACTION', 'RESTRICT')
FROM sqlite_schema AS s, pragma_foreign_key_list(s.name) AS k
WHERE s.type = 'table' AND k."table" = {} COLLATE NOCASE ORDER BY s.name, k.id, k.seq)",
                                                  Enclose(name, '\'')))) {
    if (row[1] == "0")
      table.references.push_back(
          {.from_table = SqlName(row[0]), .cascades = row[4] == "1", .is_own = row[0] == name});
    Reference& reference = table.references.back();
    const size_t position = reference.columns.size();
    const auto referenced = std::ranges::find_if(table.columns, [&](const TargetColumn& column) {
      return EqualsIgnoringAsciiCase(column.name, row[3]);
    });
    const bool by_primary_key = row[3].empty() && position < table.primary_key.size();
    reference.columns.push_back(row[2]);
    reference.referenced_columns.push_back(by_primary_key ? table.primary_key[position]
                                           : referenced == table.columns.end() ? row[3]
                                                                               : referenced->name);
  }
}

/// SQLite keeps no list of what a view reads, but reports it while it prepares a query.
bool ViewReads(const Handle& handle, const std::string& view, const std::string& table) {
  struct Search {
    const std::string& table;
    bool found = false;
  } search = {table};
  sqlite3_set_authorizer(
      handle.get(),
      [](void* state, int action, const char* name, const char*, const char*, const char*) {
        auto& sought = *static_cast<Search*>(state);
        sought.found |= action == SQLITE_READ && EqualsIgnoringAsciiCase(name, sought.table);
        return SQLITE_OK;
      },
      &search);
  sqlite3_stmt* statement = nullptr;
  sqlite3_prepare_v2(handle.get(), ("SELECT * FROM " + SqlName(view)).c_str(), -1, &statement,
                     nullptr);
  sqlite3_finalize(statement);
  sqlite3_set_authorizer(handle.get(), nullptr, nullptr);
  return search.found;
}

}  // namespace

std::optional<Relation> DescribeRelation(const Handle& handle, const std::string& name) {
  const Rows found = handle.Query(fmt::format(R"(
SELECT s.name, s.type = 'view', s.sql LIKE '%conflict%', (SELECT strict FROM pragma_table_list(s.name)),
       EXISTS (SELECT 1 FROM sqlite_schema WHERE type = 'trigger' AND tbl_name = s.name COLLATE NOCASE),
       EXISTS (SELECT 1 FROM pragma_index_list(s.name)), s.rootpage = 0
FROM sqlite_schema AS s WHERE s.type IN ('table', 'view') AND s.name = {} COLLATE NOCASE)",
                                              Enclose(name, '\'')));
  if (found.empty()) return std::nullopt;
  const std::vector<std::string>& facts = found.front();
  const std::string& own_name = facts[0];
  Relation relation = {.table = {.sql_name = SqlName(own_name), .is_indirect = facts[1] == "1"},
                       .has_triggers = facts[4] == "1",
                       .has_indexes = facts[5] == "1",
                       .is_virtual = facts[6] == "1",
                       .has_conflict_clauses = facts[2] == "1"};
  ReadColumns(handle, own_name, facts[3] == "1", relation.table);
  relation.has_indexes |= !relation.table.primary_key.empty();
  ReadReferences(handle, own_name, relation.table);
  for (const auto& view : handle.Query("SELECT name FROM sqlite_schema WHERE type = 'view'")) {
    if (ViewReads(handle, view[0], own_name))
      relation.table.dependents.push_back("the view " + SqlName(view[0]));
  }
  return relation;
}

}  // namespace wharf::sqlite
