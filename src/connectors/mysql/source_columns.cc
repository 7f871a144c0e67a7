#include "connectors/mysql/source_columns.h"

#include <algorithm>

#include "base/strings.h"
#include "connectors/mysql/catalog.h"
#include "connectors/mysql/column_types.h"

namespace wharf::mysql {
namespace {

constexpr unsigned kBinaryCharset = 63;

std::string DeclarationOfNumber(const MYSQL_FIELD& field) {
  const std::string sign = (field.flags & UNSIGNED_FLAG) != 0 ? " unsigned" : "";
  switch (field.type) {
    case MYSQL_TYPE_TINY:
      return (field.length == 1 ? "tinyint(1)" : "tinyint") + sign;
    case MYSQL_TYPE_SHORT:
    case MYSQL_TYPE_YEAR:
      return "smallint" + sign;
    case MYSQL_TYPE_INT24:
    case MYSQL_TYPE_LONG:
      return "int" + sign;
    case MYSQL_TYPE_LONGLONG:
      return "bigint" + sign;
    case MYSQL_TYPE_BIT:
      return fmt::format("bit({})", field.length);
    case MYSQL_TYPE_FLOAT:
      return "float";
    case MYSQL_TYPE_DOUBLE:
      return "double";
    case MYSQL_TYPE_NEWDECIMAL:
      // Its length counts the point and the minus.
      return fmt::format("decimal({},{})",
                         field.length - (field.decimals > 0 ? 1 : 0) - (sign.empty() ? 1 : 0),
                         field.decimals);
    default:
      return "";
  }
}

/// The type that a table would declare for a column of a result.
std::string DeclarationOf(const MYSQL_FIELD& field) {
  if (std::string number = DeclarationOfNumber(field); !number.empty()) return number;
  const unsigned digits = std::min(field.decimals, 6U);
  switch (field.type) {
    case MYSQL_TYPE_DATE:
      return "date";
    case MYSQL_TYPE_TIME:
      return fmt::format("time({})", digits);
    case MYSQL_TYPE_DATETIME:
      return fmt::format("datetime({})", digits);
    case MYSQL_TYPE_TIMESTAMP:
      return fmt::format("timestamp({})", digits);
    case MYSQL_TYPE_JSON:
      return "json";
    default:
      return field.charsetnr == kBinaryCharset && field.type != MYSQL_TYPE_NULL ? "longblob"
                                                                                : "longtext";
  }
}

SourceColumn SourceColumnFor(const TargetColumn& column) {
  SourceColumn source = {{column.name, column.type, column.nullable}};
  // A FLOAT is shown with six digits, and bits as bytes.
  if (column.type.kind == Kind::kFloat && column.native_type != "double")
    source.expression = Backquoted(column.name) + " * 1e0";
  if (IsBitColumn(column)) source.expression = Backquoted(column.name) + " + 0";
  return source;
}

}  // namespace

std::string Backquoted(const std::string& name) { return Enclose(name, '`'); }

Selection DescribeTable(Connection& connection, const TableName& name) {
  const Relation relation = DescribeRelation(connection, name, Mode::kAppend);
  Selection selection = {.from = Backquoted(name.schema) + "." + Backquoted(name.name),
                         .primary_key = relation.table.primary_key};
  if (!relation.table.is_indirect) selection.bytes = relation.bytes;
  for (const TargetColumn& column : relation.table.columns) {
    SourceColumn& added = selection.columns.emplace_back(SourceColumnFor(column));
    // Such a column is in a key only by its first characters.
    if (std::ranges::contains(selection.primary_key, column.name) &&
        (column.native_type.ends_with("text") || column.native_type.ends_with("blob")))
      continue;
    TargetColumn& native = added.native.emplace(column);
    // That has its character set and collation, which decide which keys are equal.
    if (!column.scratch_type.empty() && !column.type.IsDate())
      native.native_type = column.scratch_type;
    if (column.type.kind == Kind::kInstant && column.native_type.starts_with("datetime"))
      native.native_type += fmt::format(" COMMENT '{}'", kUtcComment);
    native.has_default = native.generated = false;
  }
  return selection;
}

Selection DescribeQuery(Connection& connection, const std::string& query) {
  const Statement statement = connection.Prepare(query);
  const std::unique_ptr<MYSQL_RES, decltype(&mysql_free_result)> shape(
      mysql_stmt_result_metadata(statement.get()), mysql_free_result);
  if (shape == nullptr) throw Error(Code::kUsage, "--query must give rows");
  Selection selection = {.from = Subquery(query) + " q", .query = query};
  for (const MYSQL_FIELD& field :
       std::span(mysql_fetch_fields(shape.get()), mysql_num_fields(shape.get())))
    selection.columns.push_back(
        SourceColumnFor(DescribeColumn(field.name, {DeclarationOf(field)})));
  MakeNamesUnique(selection);
  return selection;
}

}  // namespace wharf::mysql
