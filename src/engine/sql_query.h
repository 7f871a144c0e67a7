#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace wharf {

/// One SELECT of DuckDB over Parquet files. It can reach no other file, and no host.
struct SqlQuery {
  std::string sql;
  /// The files of each table. Their columns match by name.
  std::map<std::string, std::vector<std::string>> tables;
  /// The Parquet file to write.
  std::string output;
  /// A folder for what does not fit in `memory`.
  std::string spill;
  uint64_t memory = 0;
  std::string time_zone;
  /// What it takes for the current time, in seconds since 1970.
  int64_t now = 0;
  /// The output gets only the columns.
  bool has_no_rows = false;

  /// Throws `Code::kDatabase` with DuckDB's message.
  void Run() const;
};

/// The names of the tables that `sql` reads. Throws `Code::kUsage` unless it is one SELECT.
std::vector<std::string> TablesIn(const std::string& sql);

}  // namespace wharf
