#pragma once

#include <memory>

#include "engine/progress.h"
#include "engine/request.h"
#include "engine/source.h"

namespace wharf {

/// The rows of `source` that pass `--where`, `--since` and `--until`; the others count as skipped.
/// With `checks_scope`, those outside `--replace-where` are invalid. The arguments must outlive it.
class FilteredSource : public Source {
 public:
  FilteredSource(const Source& source, const ExportRequest& request, bool checks_scope,
                 Progress& progress);
  ~FilteredSource() override;

  /// The column of the time range, as an index into the schema.
  std::optional<size_t> time_column() const { return time_column_; }

  const Schema& schema() const override { return source_.schema(); }
  bool HasNames() const override { return source_.HasNames(); }
  std::string BaseName() const override { return source_.BaseName(); }
  std::vector<std::string> Notes() const override { return source_.Notes(); }
  std::optional<uint64_t> Bytes() const override { return source_.Bytes(); }
  std::optional<uint64_t> RowCount() const override {
    return tests_ == nullptr ? source_.RowCount() : std::nullopt;
  }
  bool Covers(const std::string& path) const override { return source_.Covers(path); }
  std::vector<std::string> PartitionKeys() const override { return source_.PartitionKeys(); }
  std::unique_ptr<Scan> OpenScan(const ScanOptions& options) const override;

 private:
  class Tests;

  const Source& source_;
  std::unique_ptr<Tests> tests_;
  std::optional<size_t> time_column_;
};

}  // namespace wharf
