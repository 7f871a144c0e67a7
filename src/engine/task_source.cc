#include "engine/task_source.h"

#include "types/mapped_scan.h"
#include "types/names.h"

namespace wharf {
namespace {

class TaskSource : public Source {
 public:
  TaskSource(const Source& own_files, const Briefing& briefing)
      : own_files_(own_files), briefing_(briefing), logbook_{briefing.logbook, 0} {
    const NameIndex names(briefing.schema);
    for (const Field& field : own_files.schema()) positions_.push_back(names.Find(field.name));
  }

  const Schema& schema() const override { return briefing_.schema; }
  bool HasNames() const override { return briefing_.has_names; }
  std::string BaseName() const override { return briefing_.base_name; }
  std::vector<std::string> PartitionKeys() const override { return briefing_.partition_keys; }
  Logbook* logbook() const override { return &logbook_; }
  std::vector<std::string> Notes() const override { return {}; }
  std::optional<uint64_t> Bytes() const override { return std::nullopt; }
  std::optional<uint64_t> RowCount() const override { return std::nullopt; }
  bool Covers(const std::string& /*path*/) const override { return false; }

  std::unique_ptr<Scan> OpenScan(const ScanOptions& options) const override {
    ScanOptions own = {.batch_bytes = options.batch_bytes, .share = options.share};
    for (const std::optional<size_t>& position : positions_) {
      own.wanted.push_back(position && options.wanted[*position]);
      own.bound_for.push_back(position ? options.bound_for[*position] : FieldType());
      for (const Bound& bound : options.bounds) {
        if (bound.field == position) own.bounds.emplace_back(bound).field = own.wanted.size() - 1;
      }
    }
    return MapBatches(own_files_.OpenScan(own), [this](Batch& batch) {
      std::vector<Column> columns(schema().size(), Column({}, batch.rows));
      for (size_t i = 0; i < positions_.size(); ++i) {
        if (const std::optional<size_t> position = positions_[i])
          columns[*position] = std::move(batch.columns[i]);
      }
      batch.columns = std::move(columns);
    });
  }

 private:
  const Source& own_files_;
  const Briefing& briefing_;
  mutable Logbook logbook_;
  /// Nothing for a column of a file that has come since the plan.
  std::vector<std::optional<size_t>> positions_;
};

}  // namespace

std::unique_ptr<Source> AsTheDriverSees(const Source& own_files, const Briefing& briefing) {
  return std::make_unique<TaskSource>(own_files, briefing);
}

}  // namespace wharf
