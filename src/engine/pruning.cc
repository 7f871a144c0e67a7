#include "engine/pruning.h"

#include <algorithm>
#include <ranges>

#include "base/cancel.h"
#include "base/strings.h"
#include "engine/row_filter.h"
#include "engine/sql_condition.h"
#include "types/mapped_scan.h"

namespace wharf {
namespace {

/// The partitions as a table.
class PartitionList : public Source {
 public:
  PartitionList(const Schema& keys, const Batch& values) : keys_(keys), values_(values) {}

  const Schema& schema() const override { return keys_; }
  bool HasNames() const override { return true; }
  std::string BaseName() const override { return ""; }
  std::vector<std::string> Notes() const override { return {}; }
  std::optional<uint64_t> Bytes() const override { return std::nullopt; }
  std::optional<uint64_t> RowCount() const override { return values_.rows; }
  bool Covers(const std::string& /*path*/) const override { return false; }
  std::vector<std::string> PartitionKeys() const override {
    return std::ranges::to<std::vector>(NameIndex(keys_).names());
  }
  std::unique_ptr<Scan> OpenScan(const ScanOptions& /*options*/) const override {
    return ScanOf(values_);
  }

 private:
  const Schema& keys_;
  const Batch& values_;
};

}  // namespace

std::vector<bool> WantedPartitions(const ExportRequest& request, const Schema& keys,
                                   const Batch& values) {
  std::vector<bool> wanted(values.rows, true);
  if (keys.empty() || values.rows == 0) return wanted;
  const PartitionList partitions(keys, values);
  Progress unseen;
  const TestedColumns columns(partitions, request, unseen);
  const auto narrow = [&](const std::function<void(RowFilter&)>& add_test) {
    try {
      RowFilter filter(columns, request);
      add_test(filter);
      const RowFilter::Verdicts verdicts = filter.Judge(values);
      for (size_t i = 0; i < wanted.size(); ++i)
        wanted[i] = wanted[i] && verdicts.rows[i] != RowFilter::Verdict::kFails;
    } catch (const Error&) {
      // The test needs other columns. If it is wrong, filtering the rows will say so.
      ThrowIfStopRequested();
    }
  };
  if (request.HasTimeRange())
    narrow(
        [&](RowFilter& filter) { filter.AddTimeRange(TimeColumn(partitions, columns, request)); });
  for (const std::string& sql : Conjuncts(request.where)) {
    const bool names_key = std::ranges::any_of(
        NamesIn(sql), [&](const std::string& name) { return columns.Find(name).has_value(); });
    if (names_key && !LowerAscii(sql).contains("random"))
      narrow([&](RowFilter& filter) { filter.AddSql("where", sql); });
  }
  return wanted;
}

}  // namespace wharf
