#pragma once

#include "connectors/storage/storage.h"

namespace wharf {

/// A hidden folder in which one run stages its files. A claim beside it tells it from the
/// leftovers of a dead run.
class Workspace {
 public:
  /// `prefix` is a folder and the start of a hidden name, to which an id is added.
  Workspace(std::shared_ptr<Storage> storage, const std::string& prefix);
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  /// Removes the folder, unless it is to be kept.
  ~Workspace();

  const std::string& folder() const { return folder_; }
  /// Throws if another run may have cleared it.
  void Confirm() const { claim_->Confirm(); }
  void Keep(bool keep) { keep_ = keep; }

  /// Removes the workspaces with the same prefix that dead runs left, unless there is a file at
  /// `record`, which may refer to them.
  void ClearAbandoned(const std::string& record = "") const;

 private:
  std::shared_ptr<Storage> storage_;
  std::string prefix_;
  std::string folder_;
  std::unique_ptr<Claim> claim_;
  bool keep_ = false;
};

}  // namespace wharf
