#pragma once

#include <map>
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
  /// One statement lists many rows, for a driver that would run it once for each row of an array.
  bool lists_rows = false;

  std::string Sql(size_t rows = 1) const;
};

/// Sends many rows with each execution of one prepared INSERT, as an array for each column or
/// as a list of rows.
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
    size_t longest = 0;
    std::vector<char> values;
    std::vector<SQLLEN> lengths;
  };

  /// Sets the widths for as many rows from `begin` on as fit the arrays. Returns their count.
  size_t Measure(std::span<const Column> columns, size_t begin, size_t end);
  static void Fill(Array& array, const Column& column, size_t begin, size_t rows);
  /// Points the statement's parameter `number` at `row` of the array of a column.
  void Bind(Statement& statement, size_t number, size_t column, size_t row);
  void ExecuteArrays(size_t rows);
  void ExecuteList(size_t rows);

  Connection& connection_;
  InsertPlan plan_;
  std::vector<Array> arrays_;
  std::vector<SQLUSMALLINT> statuses_;
  Statement statement_;
  /// By their counts of rows, which are powers of two.
  std::map<size_t, Statement> lists_;
  size_t most_rows_ = 1;
  /// Since the last flush.
  uint64_t stored_ = 0;
};

}  // namespace wharf::odbc
