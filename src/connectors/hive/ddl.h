#pragma once

// The statements that change a table's definition. Hive and Spark both take them, unless noted.

#include "connectors/hive/catalog.h"

namespace wharf::hive {

/// An external table gets the definition's location, and any other the server's choice.
std::string CreateTable(const Definition& table, const TableName& name);
std::string RenameTable(const TableName& from, const TableName& to);
std::string DropTable(const TableName& name);

/// Hive must be told to give them to old partitions too, which Spark does unasked.
std::string AddColumns(const Definition& table, std::span<const DeclaredColumn> columns,
                       bool is_spark);

/// `folders` are within that of the table, and their names give the values.
std::vector<std::string> AddPartitions(const Definition& table,
                                       std::span<const std::string> folders, bool is_spark);
std::vector<std::string> DropPartitions(const TableName& table, std::span<const std::string> names);

/// Makes Hive count the rows of a partition, or with an empty name the table, from its files.
/// Spark neither takes nor needs it.
std::string DistrustStatistics(const TableName& table, const std::string& partition);

}  // namespace wharf::hive
