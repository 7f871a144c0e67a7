#include "connectors/storage/workspace.h"

#include <algorithm>
#include <set>

#include "base/random_id.h"
#include "base/strings.h"

namespace wharf {
namespace {

/// Nobody waits for this one to run out, so it can outlast a bad patch of the network.
constexpr std::chrono::minutes kLease{10};
constexpr std::string_view kClaimEnding = ".run";

std::string ClaimOf(const std::string& folder) {
  return folder.substr(0, folder.size() - 1).append(kClaimEnding);
}

bool IsId(std::string_view text) {
  return text.size() == 16 && std::ranges::all_of(text, [](char c) { return HexValue(c) >= 0; });
}

}  // namespace

Workspace::Workspace(std::shared_ptr<Storage> storage, const std::string& prefix)
    : storage_(std::move(storage)),
      prefix_(prefix),
      folder_(prefix + RandomId() + '/'),
      claim_(storage_->MakeClaim(ClaimOf(folder_), kLease)) {
  storage_->PrepareFolder(folder_);
}

Workspace::~Workspace() {
  try {
    if (!keep_) storage_->RemoveTree(folder_);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next run clears it.
  }
}

void Workspace::ClearAbandoned(const std::string& record) const {
  const std::string parent = FolderOf(folder_);
  std::set<std::string> others;
  for (const Entry& entry : storage_->List(parent)) {
    std::string path = parent + entry.name;
    if (path.ends_with(kClaimEnding)) path.resize(path.size() - kClaimEnding.size());
    if (!entry.is_link && path.starts_with(prefix_) && IsId(path.substr(prefix_.size())))
      others.insert(path + '/');
  }
  for (const std::string& other : others) {
    if (other == folder_ || claim_->Stands(ClaimOf(other), kLease)) continue;
    // In this order, since a run that is dead records nothing more.
    if (record.empty() || !storage_->Stat(record).Exists()) storage_->RemoveTree(other);
  }
}

}  // namespace wharf
