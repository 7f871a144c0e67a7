#pragma once

#include "connectors/web/state_folder.h"
#include "engine/position_store.h"

namespace wharf::web {

/// The positions of a service's table. No commit joins them to the rows, so the load publishes a
/// position only once the service has acknowledged its rows.
class ServicePositions : public PositionStore {
 public:
  /// By name: a new text, or an empty one for a position that goes.
  using Changes = std::map<std::string, std::string>;

  /// Tables that share a folder have a `table` each.
  explicit ServicePositions(StateFolder& folder) : folder_(folder) {}

  /// Follows `Sink::Open`. `id` changes when the target is made anew, and is empty if it is
  /// missing.
  void Attach(std::string table, std::string id);
  /// `Claim` goes by these, which an interrupted run is bound to make.
  void Expect(Changes changes) { expected_ = std::move(changes); }
  /// What the engine has asked for.
  const Changes& changes() const { return changes_; }
  /// `id` is the target's by now.
  void Publish(const Changes& changes, const std::string& id) const;

  std::string Subject() const override { return table_; }
  std::optional<std::string> Claim(const std::string& name) override;
  void Save(const std::string& text) override { changes_[name_] = text; }
  /// A service is not asked. It is taken to have its rows unless it is missing or was made anew.
  uint64_t Count(const Census& census) override;
  void Void(const std::function<bool(const std::string&)>& is_void) override;
  std::map<std::string, std::string> List() override;
  void Forget(std::span<const std::string> names) override;

  /// `Count` then takes the rows that were staged for granted.
  void NoteStaged() { has_rows_ = true; }

 private:
  StateFolder& folder_;
  std::string table_;
  std::string id_;
  std::string name_;
  bool has_rows_ = false;
  Changes expected_;
  Changes changes_;
};

}  // namespace wharf::web
