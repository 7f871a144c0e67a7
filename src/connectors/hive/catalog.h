#pragma once

#include <optional>
#include <span>

#include "connectors/files/partition_names.h"
#include "connectors/hive/definition.h"

namespace wharf::hive {

using Partition = std::vector<PartitionValue>;

/// "PARTITION (`day`='2025-03-01')".
std::string PartitionClause(const Partition& partition);
/// "day=2025-03-01/".
std::string FolderName(const Partition& partition);
/// The one spelling that all those of a key's value share, such as 1 for 01.
std::optional<std::string> CanonicalValue(const std::optional<std::string>& value,
                                          const ColumnType& type);

/// Questions to a server about its tables.
class Catalog {
 public:
  explicit Catalog(Session& session) : session_(session) {}

  /// In lower case, and in the session's database unless it names one.
  TableName Resolve(TableName name) const;
  /// For messages, the same for a source and a target.
  std::string NameOf(const TableName& table) const;

  /// Runs a DESCRIBE, and sees that no long type is cut short.
  TextRows DescribeInFull(const std::string& statement);
  /// Nothing if there is no such table or view.
  std::optional<Definition> Describe(const TableName& table);
  std::vector<std::string> Tables(const std::string& database);
  /// Exact, as those of a `Definition` from Spark need not be.
  Properties PropertiesOf(const TableName& table);
  std::string LocationOf(const std::string& database);

  /// Those that are registered, in the order of their names.
  std::vector<Partition> Partitions(const Definition& table);
  /// Nothing for one that the server cannot find by its values, as Spark cannot find month=01.
  std::vector<std::optional<Definition>> Describe(const Definition& table,
                                                  std::span<const Partition> partitions);

  /// The zone in which the server shows what Parquet and Avro files hold as instants.
  std::string TimeZone();
  /// The digits after the point that its timestamps keep.
  int SecondDigits() { return session_.IsSpark() ? 6 : 9; }

 private:
  Session& session_;
};

}  // namespace wharf::hive
