#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/plan.h"

namespace wharf {

/// `read` is always the sum of the others. In a run that failed, the rows that were read and found
/// valid count as skipped.
struct RowCounts {
  uint64_t read = 0;
  uint64_t written = 0;
  uint64_t unchanged = 0;
  uint64_t deleted = 0;
  uint64_t rejected = 0;
  uint64_t skipped = 0;
};

struct PositionReport {
  std::string name;
  /// Empty under `--changes`.
  std::string column;
  std::optional<std::string> before;
  std::optional<std::string> after;
};

/// How a run ended.
struct Report {
  bool dry_run = false;
  double seconds = 0;
  RowCounts rows;
  /// Rows of the target that `--delete-missing` removed.
  std::optional<uint64_t> removed;
  /// The tries before the last, each ended by a passing fault.
  uint64_t retries = 0;
  /// Written rows in which `--on-invalid null` replaced a value.
  uint64_t nulled_rows = 0;
  /// Times that lost digits below a microsecond.
  uint64_t cut_times = 0;
  std::string rejects_file;
  std::vector<std::string> notes;
  /// Absent if the run failed before it had one.
  std::optional<Plan> plan;
  std::optional<Error> error;
  /// Of an incremental run that succeeded.
  std::optional<PositionReport> position;

  /// Under `--tables`: a report for each, in the order of the run. The counts are their sums.
  std::vector<Report> tables;
  /// In those: the source's table.
  std::string table;

  /// 0: done. 1: failed, with the target untouched. 2: wrong usage. 3: partly delivered, or
  /// unknown.
  int ExitStatus() const;
  /// One line. The plan's columns are included for a dry run only.
  std::string ToJson() const;
};

}  // namespace wharf
