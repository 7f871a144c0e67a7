#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/tested_columns.h"

namespace wharf {

/// Tests that a row must all pass.
class RowFilter {
 public:
  enum class Verdict : uint8_t { kPasses, kFails, kUnreadable };

  struct Verdicts {
    std::vector<Verdict> rows;
    /// One for each row that no test failed, and that has a value which a test could not read.
    std::vector<MalformedRecord> unreadable;
  };

  RowFilter(const TestedColumns& columns, const ExportRequest& request)
      : columns_(columns), request_(request) {}

  /// `option` is the one that gave the SQL.
  void AddSql(std::string_view option, const std::string& sql);
  /// The request's `--since` and `--until`.
  /// Returns the kind of times that the column holds.
  Kind AddTimeRange(MappedColumn column);
  /// Nothing for `text` stands for NULL.
  void AddEquality(const MappedColumn& column, const std::optional<std::string>& text);

  /// Marks the fields of the source that the tests read.
  void Want(std::vector<bool>& wanted) const;
  /// Thread-safe.
  Verdicts Judge(const Batch& batch) const;
  /// Leaves the rows that pass. Those that fail are skipped, or invalid if there is a `reason`.
  void Sieve(std::string_view reason, Batch& batch) const;

 private:
  struct Test {
    std::vector<ColumnPlan> columns;
    /// Returns the rows that pass, in order. The seed depends on the batch.
    std::function<std::vector<uint32_t>(std::span<const Column> values, uint32_t seed)> select;
  };

  const TestedColumns& columns_;
  const ExportRequest& request_;
  std::vector<Test> tests_;
};

/// The column of `--since` and `--until`: `--time-column`, else the one partition key that holds
/// dates.
MappedColumn TimeColumn(const Source& source, const TestedColumns& columns,
                        const ExportRequest& request);

/// A row that cannot be delivered for a `reason` that is not in the target's columns.
MalformedRecord DescribeRow(const Batch& batch, uint32_t row, std::string reason);

}  // namespace wharf
