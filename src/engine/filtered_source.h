#pragma once

#include <memory>

#include "engine/progress.h"
#include "engine/request.h"
#include "engine/source_view.h"

namespace wharf {

/// The rows of `source` that pass `--where`, `--since` and `--until`; the others count as skipped.
/// With `checks_scope`, those outside `--replace-where` are invalid. The arguments must outlive it.
class FilteredSource : public SourceView {
 public:
  FilteredSource(const Source& source, const ExportRequest& request, bool checks_scope,
                 Progress& progress);
  ~FilteredSource() override;

  /// The column of the time range, as an index into the schema.
  std::optional<size_t> time_column() const { return time_column_; }
  bool HasTimesWithOffsets() const { return has_offsets_; }
  /// Itself if it has no tests.
  const Source& Unfiltered() const { return tests_ == nullptr ? *this : whole(); }

  std::optional<uint64_t> RowCount() const override {
    return tests_ == nullptr ? whole().RowCount() : std::nullopt;
  }
  std::unique_ptr<Scan> OpenScan(const ScanOptions& options) const override;

 private:
  class Tests;

  std::unique_ptr<Tests> tests_;
  std::optional<size_t> time_column_;
  std::optional<Bound> time_bound_;
  bool has_offsets_ = false;
};

}  // namespace wharf
