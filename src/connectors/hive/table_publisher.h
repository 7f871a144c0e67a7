#pragma once

#include "connectors/hive/desk.h"
#include "connectors/hive/table_change.h"

namespace wharf::hive {

/// Publishes files in a table's own folder, and tells the server of them. A new definition is made
/// as a draft, which takes the table's name once it has its files.
class TablePublisher : public Publisher {
 public:
  TablePublisher(Session& session, const TableName& table, const ExportRequest& request)
      : session_(session), catalog_(session), request_(request), desk_(session, table, request) {}

  Desk& table_desk() { return desk_; }
  /// Comes before `Plan`. Both must outlive the load.
  void Aim(const TableLayout& layout, Replacement& replacement, bool existed);
  /// Whether `Plan` would find a draft needed, as things stand.
  bool NeedsDraft();

  std::string Name() const override { return catalog_.NameOf(desk_.name()); }
  const Location& desk() const override { return desk_.location(); }
  std::optional<Location> Folder() override;
  std::unique_ptr<Claim> Lock() override { return desk_.Lock(); }
  std::vector<OldFile> OldFiles() override;
  uint64_t Count(const Census& census) override;
  Change Plan(const std::set<std::string>& written) override;
  bool Ready(Intent& intent) override;
  void Complete(const Intent& intent, const Claim& lock) override { desk_.Complete(intent, lock); }

 private:
  void RequireFit();
  std::vector<std::string> ClearLocation();
  void MakeDraft();

  Session& session_;
  Catalog catalog_;
  const ExportRequest& request_;
  Desk desk_;
  const TableLayout* layout_ = nullptr;
  Replacement* replacement_ = nullptr;
  bool existed_ = false;
  Steps steps_;
  std::set<std::string> registered_folders_;
};

}  // namespace wharf::hive
