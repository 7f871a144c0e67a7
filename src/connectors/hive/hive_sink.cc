#include "connectors/hive/hive_sink.h"

#include "base/strings.h"
#include "connectors/files/file_stager.h"
#include "connectors/files/folder_load.h"
#include "connectors/hive/ddl.h"
#include "connectors/hive/table_publisher.h"
#include "connectors/hive/wanted_table.h"

namespace wharf {
namespace hive {
namespace {

// NOLINTBEGIN(bugprone-unchecked-optional-access): the contract fixes the order of the calls.
class HiveSink : public Sink {
 public:
  HiveSink(const std::string& url, const ExportRequest& request)
      : request_(request), session_(Address::Parse(url, request.password_file)) {}

  std::string Name() const override {
    return publisher_ ? publisher_->Name() : session_.address().Name();
  }

  std::string LocalPath() const override {
    // This is asked before a table that is named after its source is known.
    if (request_.table.empty()) return "";
    Choose("");
    return publisher_->Folder().value_or(Location()).path;
  }

  std::optional<ExistingTarget> Open(const std::string& default_table) override {
    Choose(default_table);
    Desk& desk = publisher_->table_desk();
    const std::unique_ptr<Claim> lock = request_.dry_run ? nullptr : desk.Lock();
    // An append that did not end waits until it is known whether this run repeats it.
    const std::optional<Intent> pending =
        lock == nullptr ? std::nullopt : Intent::Read(desk.location());
    if (pending &&
        (pending->origin.empty() || request_.mode != Mode::kAppend || request_.IsIncremental()))
      desk.Complete(*pending, *lock);
    layout_.emplace(session_, WantedTable(session_, desk, request_), Name(), request_);
    if (publisher_->Folder()) old_columns_ = desk.Table()->columns;
    return layout_->Existing();
  }

  TargetColumn NewColumn(const Field& field) const override { return layout_->NewColumn(field); }

  PositionStore* Positions() override {
    Choose("");
    return &*positions_;
  }

  LoadMethod Prepare(const LoadSpec& spec) override {
    spec_ = spec;
    layout_->Bind(spec_.columns);
    layout_->KeepComments(old_columns_);
    replacement_.emplace(*layout_, spec_, request_);
    publisher_->Aim(*layout_, *replacement_, !old_columns_.empty());
    // What is bound to be refused is refused before any row is read.
    if (replacement_->IsScoped() || old_columns_.empty()) publisher_->Plan({});

    const Definition& table = layout_->table();
    LoadMethod method = {
        .name = fmt::format("stage {} files in {}, record the intent, then publish",
                            layout_->format().name == "hive" ? "text" : layout_->format().name,
                            publisher_->desk().path),
        .reason = replacement_->Effect(),
        .locks = {"the table, against other exports, while files are published"},
        .caveat =
            "files are published one by one, so a query may see part of them meanwhile, or "
            "after a crash until the next export to the table completes them",
        .most_tasks = UINT32_MAX};
    if (publisher_->NeedsDraft()) {
      method.reason =
          "the table is made under another name, and takes its own once it has its files";
      method.statements = {CreateTable(table, publisher_->table_desk().name())};
      if (old_columns_.empty()) method.caveat.clear();
    } else if (!spec_.added.empty()) {
      method.statements = {
          AddColumns(table, std::span(table.columns).last(spec_.added.size()), session_.IsSpark())};
      method.caveat += "; added columns may outlast a failure";
    }
    return method;
  }

  std::unique_ptr<Load> Begin() override {
    return BeginFolderLoad(*publisher_, true, *layout_, *positions_, spec_, request_);
  }

  std::unique_ptr<Load> BeginShare(const std::string& invitation, size_t /*share*/) override {
    return BeginFileShare(publisher_->desk().storage, invitation, *layout_, spec_, request_);
  }

 private:
  /// Settles which table it is, the first time.
  void Choose(const std::string& default_table) const {
    if (publisher_) return;
    if (request_.table.empty() && default_table.empty())
      throw Error(Code::kUsage, "a Hive target needs --table");
    const TableName name = request_.table.empty() ? TableName{.name = default_table}
                                                  : TableName::Parse(request_.table);
    publisher_.emplace(session_, Catalog(session_).Resolve(name), request_);
    positions_.emplace(*publisher_, request_);
  }

  const ExportRequest& request_;
  mutable Session session_;
  mutable std::optional<TablePublisher> publisher_;
  mutable std::optional<FolderPositions> positions_;
  std::optional<TableLayout> layout_;
  /// Empty if there was no such table.
  std::vector<DeclaredColumn> old_columns_;
  LoadSpec spec_;
  std::optional<Replacement> replacement_;
};
// NOLINTEND(bugprone-unchecked-optional-access)

}  // namespace
}  // namespace hive

std::unique_ptr<Sink> MakeHiveSink(const std::string& url, const ExportRequest& request) {
  if (request.KeepsLastOfKey()) {
    throw Error(Code::kUsage, "upsert, update and --key do not apply to Hive")
        .Hint("append with --track, or overwrite the partitions that have changed");
  }
  if (request.mode == Mode::kRecreate && !request.partition_by.empty())
    throw Error(Code::kUsage, "in Hive, recreate is for tables without partitions")
        .Hint("use --mode overwrite");
  return std::make_unique<hive::HiveSink>(url, request);
}

}  // namespace wharf
