#pragma once

#include <unordered_map>

#include "engine/position.h"
#include "engine/request.h"
#include "engine/source_view.h"

namespace wharf {

/// A source without the files that have not changed since all their rows were dealt with, and, once
/// it has a bound, without what it can tell to be outside that.
class UnsettledSource : public SourceView {
 public:
  /// A run that `resends` old rows reads every file.
  UnsettledSource(const Source& whole, const ExportRequest& request, const Position& position,
                  bool resends);

  void SetBound(const Bound& bound) { bound_ = bound; }

  std::optional<uint64_t> RowCount() const override;
  std::unique_ptr<Scan> OpenScan(const ScanOptions& options) const override;

  /// Tells it the greatest mark of a batch of that file.
  void NoteRead(const std::string& file, const Mark& highest);
  /// Some of the file's rows are left for a later run.
  void NoteWaiting(const std::string& file) { waiting_.insert(file); }
  /// Lists the files in a position that has its floor.
  void Record(Position& next) const;

 private:
  const Position& position_;
  /// A filter may let other rows through next time.
  bool settles_;
  std::shared_ptr<std::unordered_set<std::string>> settled_;
  std::optional<Bound> bound_;
  std::unordered_map<std::string, Mark> highest_;
  std::unordered_set<std::string> waiting_;
};

}  // namespace wharf
