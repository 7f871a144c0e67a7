#include "engine/settled_files.h"

#include <algorithm>

#include "types/row_hash.h"

namespace wharf {
namespace {

uint64_t StampOf(const Provenance::File& file) { return HashText(file.name + '\n' + file.version); }

}  // namespace

UnsettledSource::UnsettledSource(const Source& whole, const ExportRequest& request,
                                 const Position& position, bool resends)
    : SourceView(whole),
      position_(position),
      settles_(request.where.empty() && !request.HasTimeRange()),
      settled_(std::make_shared<std::unordered_set<std::string>>()) {
  if (!settles_ || resends || !position.value) return;
  // A row at the floor must be met again, for a new file's copy of it to count as another.
  std::vector<std::string> at_floor;
  bool has_news = false;
  for (const Provenance::File& file : provenance().files) {
    if (std::ranges::binary_search(position.files_behind, StampOf(file))) {
      settled_->insert(file.name);
    } else if (std::ranges::binary_search(position.files_at_floor, StampOf(file))) {
      at_floor.push_back(file.name);
    } else {
      has_news = true;
    }
  }
  if (!has_news) settled_->insert(at_floor.begin(), at_floor.end());
}

std::optional<uint64_t> UnsettledSource::RowCount() const {
  return bound_ || !settled_->empty() ? std::nullopt : whole().RowCount();
}

std::unique_ptr<Scan> UnsettledSource::OpenScan(const ScanOptions& options) const {
  ScanOptions narrower = options;
  narrower.settled = settled_;
  if (bound_) narrower.bounds.push_back(*bound_);
  return whole().OpenScan(narrower);
}

void UnsettledSource::NoteRead(const std::string& file, const Mark& highest) {
  Mark& known = highest_.try_emplace(file, highest).first->second;
  known = std::max(known, highest);
}

void UnsettledSource::Record(Position& next) const {
  if (!settles_) return;
  for (const Provenance::File& file : provenance().files) {
    if (waiting_.contains(file.name)) continue;
    const auto read = highest_.find(file.name);
    const bool reaches_floor =
        read == highest_.end() ? std::ranges::binary_search(position_.files_at_floor, StampOf(file))
                               : !next.floor || read->second >= *next.floor;
    (reaches_floor ? next.files_at_floor : next.files_behind).push_back(StampOf(file));
  }
  std::ranges::sort(next.files_behind);
  std::ranges::sort(next.files_at_floor);
}

}  // namespace wharf
