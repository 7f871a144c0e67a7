#pragma once

#include "connectors/files/publisher.h"

namespace wharf {

/// Keeps each position in a hidden file of the folder, which is published along with the rows. Runs
/// do not wait for each other: the later one finds at its end that the position has moved.
class FolderPositions : public PositionStore {
 public:
  FolderPositions(Publisher& publisher, const ExportRequest& request)
      : publisher_(publisher), request_(request) {}

  std::string Subject() const override { return ""; }
  std::optional<std::string> Claim(const std::string& name) override;
  /// Requires the lock, and that no intent is pending.
  void Save(const std::string& text) override;
  void Void(const std::function<bool(const std::string&)>& is_void) override;
  uint64_t Count(const Census& census) override;
  std::string Evidence() const override { return evidence_.value_or(""); }
  bool Holds(const std::string& evidence) override;
  std::map<std::string, std::string> List() override;
  void Forget(std::span<const std::string> names) override;

  /// Tells it that `count` files whose names start with `stem` are about to be published.
  void NoteStaged(const std::string& stem, size_t count);
  /// Adds what was saved, if anything, to an intent.
  void Stage(Intent& intent) const;

 private:
  std::optional<std::string> Read(const std::string& name) const;
  /// The lock, unless the run only looks, once any pending intent is complete.
  std::unique_ptr<wharf::Claim> Settle() const;
  std::map<std::string, std::string> ReadAll() const;

  Publisher& publisher_;
  const ExportRequest& request_;
  std::string name_;
  std::optional<std::string> claimed_;
  std::optional<std::string> saved_;
  std::vector<std::string> void_paths_;
  /// Set once the rows are staged.
  std::optional<std::string> evidence_;
};

}  // namespace wharf
