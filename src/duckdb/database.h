#pragma once

#include <arrow-adbc/adbc.h>
#include <arrow/record_batch.h>

#include <memory>
#include <string>

namespace wharf::duckdb {

/// A DuckDB in memory that works on the calling thread, and reaches neither files nor the network.
/// Failures are `Code::kDatabase`.
class Database {
 public:
  Database();
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  arrow::RecordBatchVector Query(const std::string& sql);
  /// Adds rows to a table that has their columns, or with `create` makes it.
  void Ingest(const std::string& table, const arrow::RecordBatch& rows, bool create);

 private:
  AdbcDatabase database_ = {};
  AdbcConnection connection_ = {};
};

}  // namespace wharf::duckdb
