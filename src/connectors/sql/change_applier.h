#pragma once

#include <array>
#include <map>
#include <utility>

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
  uint64_t Applied(Action action) const { return applied_[std::to_underlying(action)]; }

 private:
  void Apply(const std::string& range);
  /// False if it gave up.
  bool ApplyBatchByBatch();
  void RetryRefused();

  Database& database_;
  const MergeSql& sql_;
  std::vector<Action> actions_;
  uint64_t most_refusals_;
  Isolator isolator_;
  std::map<RowId, Refusal> refused_;
  std::array<uint64_t, std::to_underlying(Action::kSkip)> applied_{};
};

}  // namespace wharf
