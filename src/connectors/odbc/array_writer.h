#pragma once

#include <string>
#include <vector>

#include "connectors/odbc/parameter.h"
#include "connectors/odbc/statement.h"
#include "connectors/sql/database.h"

namespace wharf::odbc {

struct InsertPlan {
  /// The statement up to its VALUES.
  std::string insert;
  std::vector<Parameter> parameters;

  std::string Sql() const;
};

/// Sends many rows with each execution of one prepared INSERT, as an array for each column.
class ArrayWriter : public BulkWriter {
 public:
  ArrayWriter(Connection& connection, InsertPlan plan);

  std::unique_ptr<Part> Encode(std::span<const Column> columns) const override;
  void Write(const std::shared_ptr<const Part>& part, size_t begin, size_t end) override;
  uint64_t Flush() override;

 private:
  struct Array {
    /// The bytes that each value has room for.
    size_t width = 0;
    std::vector<char> values;
    std::vector<SQLLEN> lengths;
  };

  /// Sets the widths for as many rows from `begin` on as fit the arrays. Returns their count.
  size_t Measure(std::span<const Column> columns, size_t begin, size_t end);
  void Bind(size_t index, const Column& column, size_t begin, size_t rows);
  void Execute(size_t rows);

  InsertPlan plan_;
  std::vector<Array> arrays_;
  std::vector<SQLUSMALLINT> statuses_;
  Statement statement_;
  size_t most_rows_ = 1;
  /// Since the last flush.
  uint64_t stored_ = 0;
};

}  // namespace wharf::odbc
