#include "connectors/odbc/catalog.h"

#include <algorithm>
#include <map>

#include "base/strings.h"
#include "connectors/odbc/statement.h"

namespace wharf::odbc {
namespace {

// The numbers of result columns are those in ODBC's reference for each function.

/// A name as the catalog functions take it, where an absent schema stands for any.
struct Argument {
  std::u16string schema;
  std::u16string name;

  explicit Argument(const TableName& table)
      : schema(Widen(table.schema)), name(Widen(table.name)) {}
  SQLWCHAR* Schema() { return schema.empty() ? nullptr : Chars(schema); }
  SQLSMALLINT SchemaLength() const { return static_cast<SQLSMALLINT>(schema.size()); }
};

Argument PatternFor(const Connection& connection, TableName table) {
  const std::string escape = connection.Info(SQL_SEARCH_PATTERN_ESCAPE);
  if (escape.empty()) return Argument(table);
  for (std::string* part : {&table.schema, &table.name}) {
    for (const std::string& special : {escape, std::string("_"), std::string("%")})
      *part = ReplaceAll(*part, special, escape + special);
  }
  return Argument(table);
}

std::vector<Row> Ask(Connection& connection, const std::function<SQLRETURN(SQLHSTMT)>& function) {
  Statement statement(connection);
  statement.Call([&] { return function(statement.get()); });
  return statement.AllRows();
}

TableName TableOf(const Row& row) { return {TextAt(row, 2), TextAt(row, 3)}; }

/// A driver may match a pattern more loosely than it was meant.
std::vector<Row> OnlyOf(const TableName& table, std::vector<Row> rows) {
  std::erase_if(rows, [&](const Row& row) {
    const TableName found = TableOf(row);
    return found.name != table.name || (!table.schema.empty() && found.schema != table.schema);
  });
  return rows;
}

std::vector<Row> ListTables(Connection& connection, Argument pattern) {
  return Ask(connection, [&](SQLHSTMT statement) {
    return SQLTablesW(statement, nullptr, 0, pattern.Schema(), pattern.SchemaLength(),
                      Chars(pattern.name), SQL_NTS, nullptr, 0);
  });
}

std::vector<TableName> TablesOf(const std::vector<Row>& rows) {
  std::vector<TableName> names(rows.size());
  std::ranges::transform(rows, names.begin(), TableOf);
  return names;
}

void ReadColumns(Connection& connection, const TableName& name, Relation& relation) {
  Argument pattern = PatternFor(connection, name);
  const auto list = [&](SQLHSTMT statement) {
    return SQLColumnsW(statement, nullptr, 0, pattern.Schema(), pattern.SchemaLength(),
                       Chars(pattern.name), SQL_NTS, nullptr, 0);
  };
  for (const Row& row : OnlyOf(name, Ask(connection, list))) {
    relation.types.push_back({.name = TextAt(row, 6),
                              .code = NumberAt(row, 5).value_or(SQL_UNKNOWN_TYPE),
                              .size = NumberAt(row, 7).value_or(0),
                              .digits = NumberAt(row, 9)});
    // The catalog does not show identity columns or triggers, so the server judges what is left
    // out.
    relation.table.columns.push_back({.name = TextAt(row, 4),
                                      .native_type = TextAt(row, 6),
                                      .nullable = NumberAt(row, 11) != SQL_NO_NULLS,
                                      .has_default = true});
  }
}

std::vector<std::string> ReadPrimaryKey(Connection& connection, Argument table) {
  const auto list = [&](SQLHSTMT statement) {
    return SQLPrimaryKeysW(statement, nullptr, 0, table.Schema(), table.SchemaLength(),
                           Chars(table.name), SQL_NTS);
  };
  std::vector<std::string> key;
  for (const Row& row : Ask(connection, list)) key.push_back(TextAt(row, 4));
  return key;
}

std::vector<Reference> ReadReferences(Connection& connection, const TableName& name) {
  Argument table(name);
  const auto list = [&](SQLHSTMT statement) {
    return SQLForeignKeysW(statement, nullptr, 0, table.Schema(), table.SchemaLength(),
                           Chars(table.name), SQL_NTS, nullptr, 0, nullptr, 0, nullptr, 0);
  };
  // The columns of one table's keys come interleaved.
  std::map<std::pair<std::string, std::string>, Reference> by_name;
  for (const Row& row : Ask(connection, list)) {
    const std::string from = QualifiedName({TextAt(row, 6), TextAt(row, 7)});
    Reference& reference = by_name[{from, TextAt(row, 12)}];
    reference.from_table = from;
    reference.is_own = from == QualifiedName(name);
    // Drivers may not know every rule, and a needless guard only costs a query.
    reference.cascades = true;
    reference.columns.push_back(TextAt(row, 8));
    reference.referenced_columns.push_back(TextAt(row, 4));
  }
  std::vector<Reference> references;
  references.reserve(by_name.size());
  for (auto& [key, reference] : by_name) references.push_back(std::move(reference));
  return references;
}

}  // namespace

std::vector<TableName> FindTables(Connection& connection, const TableName& name) {
  return TablesOf(OnlyOf(name, ListTables(connection, PatternFor(connection, name))));
}

std::vector<TableName> FindTablesByPrefix(Connection& connection, const TableName& prefix) {
  Argument pattern = PatternFor(connection, prefix);
  pattern.name += u'%';
  std::vector<TableName> names = TablesOf(ListTables(connection, pattern));
  std::erase_if(names, [&](const TableName& name) {
    return name.schema != prefix.schema || !name.name.starts_with(prefix.name);
  });
  return names;
}

std::vector<TableName> ListPlainTables(Connection& connection, const std::string& schema) {
  Argument pattern = PatternFor(connection, {schema});
  pattern.name = u"%";
  std::vector<Row> rows = ListTables(connection, pattern);
  std::erase_if(rows, [](const Row& row) { return TextAt(row, 4) != "TABLE"; });
  return TablesOf(rows);
}

std::optional<TableName> LocateTable(Connection& connection, const TableName& name) {
  for (const TableName& spelling : {name,
                                    {LowerAscii(name.schema), LowerAscii(name.name)},
                                    {UpperAscii(name.schema), UpperAscii(name.name)}}) {
    const std::vector<TableName> found = FindTables(connection, spelling);
    if (found.size() > 1) {
      throw Error(Code::kAmbiguous, "several schemas have a table {}", Quoted(spelling.name))
          .Hint("name it as SCHEMA.NAME");
    }
    if (!found.empty()) return found.front();
  }
  return std::nullopt;
}

std::vector<OfferedType> ListOfferedTypes(Connection& connection) {
  std::vector<OfferedType> offered;
  for (const Row& row : Ask(connection, [](SQLHSTMT statement) {
         return SQLGetTypeInfoW(statement, SQL_ALL_TYPES);
       })) {
    const bool counts_by_itself = NumberAt(row, 12) == SQL_TRUE;
    const std::string parameters = TextAt(row, 6);
    if (counts_by_itself) continue;
    offered.push_back({{TextAt(row, 1), NumberAt(row, 2).value_or(SQL_UNKNOWN_TYPE),
                        NumberAt(row, 3).value_or(0), NumberAt(row, 15)},
                       parameters.empty() ? 0 : 1 + static_cast<int>(parameters.contains(','))});
  }
  return offered;
}

Relation DescribeRelation(Connection& connection, const TableName& name) {
  const std::vector<Row> kinds = OnlyOf(name, ListTables(connection, PatternFor(connection, name)));
  Relation relation = {
      .table = {.sql_name = QualifiedName(name),
                .primary_key = ReadPrimaryKey(connection, Argument(name)),
                .references = ReadReferences(connection, name),
                .is_indirect = kinds.empty() || TextAt(kinds.front(), 4) != "TABLE"}};
  ReadColumns(connection, name, relation);
  if (relation.types.empty()) {
    throw Error(Code::kRefused, "the driver lists no columns of {}", relation.table.sql_name);
  }
  return relation;
}

}  // namespace wharf::odbc
