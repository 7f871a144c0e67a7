#pragma once

#include <arrow-adbc/adbc.h>
#include <arrow/record_batch.h>

#include <memory>
#include <string>
#include <vector>

namespace wharf::duckdb {

/// A DuckDB in memory that works on the calling thread, and reaches neither files nor the network,
/// unless its `settings` say otherwise. Failures are `Code::kDatabase`.
class Database {
 public:
  /// `now`, in seconds since 1970, is the time that all its statements see. No setting can be
  /// changed afterwards.
  Database(const std::string& time_zone, int64_t now,
           const std::vector<std::string>& settings = {});
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  arrow::RecordBatchVector Query(const std::string& sql);
  /// For a query whose values are all text: those of each column.
  std::vector<std::vector<std::string>> Texts(const std::string& sql);
  /// Adds rows to a table that has their columns, or with `create` makes it.
  void Ingest(const std::string& table, const arrow::RecordBatch& rows, bool create);

 private:
  AdbcDatabase database_ = {};
  AdbcConnection connection_ = {};
};

}  // namespace wharf::duckdb
