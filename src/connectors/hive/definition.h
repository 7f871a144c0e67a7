#pragma once

#include <map>
#include <string>
#include <vector>

#include "connectors/hive/column_type.h"
#include "connectors/hive/session.h"
#include "connectors/sql/table.h"

namespace wharf::hive {

using Properties = std::map<std::string, std::string>;

struct DeclaredColumn {
  std::string name;
  ColumnType type;
  std::string comment;

  /// The comment does not count.
  bool operator==(const DeclaredColumn& other) const {
    return name == other.name && type == other.type;
  }
};

/// What the server says of a table, a view or a partition.
struct Definition {
  enum class Kind : uint8_t { kManaged, kExternal, kView };

  TableName name;
  Kind kind = Kind::kManaged;
  /// Without the partition keys.
  std::vector<DeclaredColumn> columns;
  std::vector<DeclaredColumn> keys;
  std::string comment;
  Properties properties;

  /// As Hadoop writes a path, without escapes.
  std::string location;
  /// Set by Spark: "hive", or one of its own readers, which then goes before the SerDe.
  std::string provider;
  std::string serde;
  std::string input_format;
  Properties serde_properties;
  /// Buckets, or folders for skewed values, prescribe which rows go in which file.
  bool has_buckets = false;

  /// Reads what DESCRIBE FORMATTED gives, in Hive's layout or Spark's.
  static Definition Parse(const TextRows& rows);

  /// The columns, then the keys.
  std::vector<DeclaredColumn> AllColumns() const;
  /// Whether a property is "true", in any case.
  bool Has(const std::string& flag) const;
  /// Whether Hive answers a count from its statistics, without reading files.
  bool TrustsStatistics() const { return properties.contains("COLUMN_STATS_ACCURATE"); }
  /// Whether its folder moves with its name, and goes when it is dropped.
  bool OwnsFolder() const { return kind == Kind::kManaged || Has("TRANSLATED_TO_EXTERNAL"); }
};

}  // namespace wharf::hive
