#pragma once

#include <map>

#include "connectors/sql/isolation.h"
#include "connectors/sql/merge_sql.h"

namespace wharf {

/// Writes the changes of a merge to its target, less those that the server refuses.
class ChangeApplier {
 public:
  /// The search for refused rows ends once more than `most_refusals` are certain.
  ChangeApplier(Database& database, const MergeSql& sql, std::vector<Action> actions,
                uint64_t most_refusals)
      : database_(database),
        sql_(sql),
        actions_(std::move(actions)),
        most_refusals_(most_refusals),
        isolator_(database) {}

  /// Returns the rows that were refused.
  std::map<RowId, Refusal> Run();

  /// How many rows the target took.
  uint64_t inserted() const { return inserted_; }

 private:
  void Apply(const std::string& range);
  void ApplyBatchByBatch();
  void RetryRefused();

  Database& database_;
  const MergeSql& sql_;
  std::vector<Action> actions_;
  uint64_t most_refusals_;
  Isolator isolator_;
  std::map<RowId, Refusal> refused_;
  uint64_t inserted_ = 0;
};

}  // namespace wharf
