#include "connectors/hive/ddl.h"

#include <algorithm>
#include <ranges>

#include "base/strings.h"
#include "connectors/hive/file_format.h"
#include "connectors/hive/sql_text.h"
#include "connectors/storage/storage.h"

namespace wharf::hive {
namespace {

constexpr size_t kPartitionsAtOnce = 500;

std::string ColumnList(std::span<const DeclaredColumn> columns) {
  std::vector<std::string> parts;
  for (const auto& [name, type, comment] : columns) {
    parts.push_back(fmt::format("{} {}{}", Identifier(name), type.Sql(),
                                comment.empty() ? "" : " COMMENT " + Literal(comment)));
  }
  return '(' + Join(parts, ", ") + ')';
}

std::vector<std::string> InChunks(const TableName& table, std::string_view verb,
                                  std::span<const std::string> clauses,
                                  std::string_view separator) {
  std::vector<std::string> statements;
  for (const auto chunk : clauses | std::views::chunk(kPartitionsAtOnce))
    statements.push_back(
        fmt::format("ALTER TABLE {} {} {}", Identifier(table), verb, Join(chunk, separator)));
  return statements;
}

}  // namespace

std::string CreateTable(const Definition& table, const TableName& name) {
  const bool is_external = !table.OwnsFolder();
  std::string sql = fmt::format("CREATE {}TABLE {} {}", is_external ? "EXTERNAL " : "",
                                Identifier(name), ColumnList(table.columns));
  if (!table.comment.empty()) sql += " COMMENT " + Literal(table.comment);
  if (!table.keys.empty()) sql += " PARTITIONED BY " + ColumnList(table.keys);
  sql += ' ' + FormatClause(table);
  if (is_external) sql += " LOCATION " + Literal(table.location);
  Properties properties = table.properties;
  properties.erase("TRANSLATED_TO_EXTERNAL");
  // Some servers make a managed table transactional unless they are told otherwise.
  if (!is_external) properties["transactional"] = "false";
  return properties.empty() ? sql : sql + " TBLPROPERTIES " + PropertyList(properties);
}

std::string RenameTable(const TableName& from, const TableName& to) {
  return fmt::format("ALTER TABLE {} RENAME TO {}", Identifier(from), Identifier(to));
}

std::string DropTable(const TableName& name) { return "DROP TABLE IF EXISTS " + Identifier(name); }

std::string AddColumns(const Definition& table, std::span<const DeclaredColumn> columns,
                       bool is_spark) {
  return fmt::format("ALTER TABLE {} ADD COLUMNS {}{}", Identifier(table.name), ColumnList(columns),
                     is_spark || table.keys.empty() ? "" : " CASCADE");
}

std::vector<std::string> AddPartitions(const Definition& table,
                                       std::span<const std::string> folders, bool is_spark) {
  std::vector<std::string> clauses;
  bool needs_repair = false;
  for (const std::string& folder : folders) {
    // Hive lets no statement name a new partition for NULL, but finds its folder.
    if (!is_spark && folder.contains(kNullPartition)) {
      needs_repair = true;
      continue;
    }
    // Without a location, Hive would also note that it has no rows.
    clauses.push_back(
        fmt::format("{} LOCATION {}", PartitionClause(PartitionsIn(folder)),
                    Literal(AsFolder(table.location) + folder.substr(0, folder.size() - 1))));
  }
  std::vector<std::string> statements = InChunks(table.name, "ADD IF NOT EXISTS", clauses, " ");
  if (needs_repair) statements.push_back("MSCK REPAIR TABLE " + Identifier(table.name));
  return statements;
}

std::vector<std::string> DropPartitions(const TableName& table,
                                        std::span<const std::string> names) {
  std::vector<std::string> clauses;
  for (const std::string& name : names) clauses.push_back(PartitionClause(PartitionsIn(name)));
  return InChunks(table, "DROP IF EXISTS", clauses, ", ");
}

std::string DistrustStatistics(const TableName& table, const std::string& partition) {
  return fmt::format("ALTER TABLE {} {}UPDATE STATISTICS SET ('numRows'='-1')", Identifier(table),
                     partition.empty() ? "" : PartitionClause(PartitionsIn(partition)) + ' ');
}

}  // namespace wharf::hive
