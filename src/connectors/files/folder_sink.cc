#include "connectors/files/folder_sink.h"

#include "connectors/files/folder_load.h"
#include "connectors/files/location.h"
#include "connectors/files/versioned_tables.h"
#include "connectors/storage/folder_lock.h"
#include "engine/pipeline.h"

namespace wharf {
namespace {

// NOLINTBEGIN(bugprone-unchecked-optional-access): the contract fixes the order of the calls.
class FolderSink : public Sink {
 public:
  FolderSink(Location folder, bool exists, const ExportRequest& request)
      : folder_(std::move(folder)),
        existed_(exists),
        request_(request),
        positions_(folder_, request) {}

  std::string Name() const override { return folder_.path; }
  std::string LocalPath() const override { return folder_.path; }

  std::optional<ExistingTarget> Open(const std::string& /*default_table*/) override {
    if (!existed_ && request_.no_create)
      throw Error(Code::kNotFound, "{} does not exist, and --no-create was given", Name());
    RefuseRejectsInside();
    Examine([&](std::span<const OldFile> files) { table_.emplace(folder_.path, files, request_); });
    positions_.ReadAs(table_->format());
    return table_->Existing();
  }

  TargetColumn NewColumn(const Field& field) const override { return table_->NewColumn(field); }
  bool WritesDigits() const override { return table_->format().format->WritesDigits(); }

  PositionStore* Positions() override { return &positions_; }

  LoadMethod Prepare(const LoadSpec& spec) override {
    spec_ = spec;
    table_->Bind(spec_.columns);
    replacement_.emplace(*table_, spec_, request_);
    if (replacement_->IsScoped())
      Examine([&](std::span<const OldFile> files) { replacement_->Removals(files, {}); });
    return {
        .name =
            fmt::format("stage {} files, record the intent, then publish", table_->format().name),
        .reason = Effect(),
        .locks = {"the folder, against other exports, while files are published"},
        .caveat =
            "files are published one by one, so another program may see part of them meanwhile, "
            "or after a crash until the next export to the folder completes them"};
  }

  std::unique_ptr<Load> Begin() override {
    return BeginFolderLoad(folder_, existed_, *table_, *replacement_, positions_, spec_, request_);
  }

 private:
  /// Shows `look` the folder's files, while no other run changes them.
  void Examine(const std::function<void(std::span<const OldFile>)>& look) const {
    const std::unique_ptr<Claim> lock =
        existed_ && !request_.dry_run ? LockFolder(folder_, request_.lock_timeout) : nullptr;
    if (existed_) {
      return look(ListOldFiles(folder_, Intent::Read(folder_), Resources::For(request_).threads));
    }
    RefusePartOfVersionedTable(folder_);
    look({});
  }

  void RefuseRejectsInside() const {
    if (request_.rejects.empty() || !SchemeOf(folder_.path).empty()) return;
    const std::string rejects = folder_.storage->Resolve(request_.rejects);
    if (rejects.starts_with(folder_.storage->Resolve(folder_.path) + '/') &&
        !NameOf(rejects).starts_with('_') && !NameOf(rejects).starts_with('.')) {
      throw Error(Code::kUsage, "--rejects would be taken for a data file of {}", folder_.path)
          .Hint("put it elsewhere, or start its name with _");
    }
  }

  std::string Effect() const {
    if (request_.mode == Mode::kAppend) return "new files are added to those that are there";
    if (replacement_->IsScoped()) return "the old files whose rows are all in scope are replaced";
    if (request_.mode == Mode::kRecreate || request_.all_partitions || table_->keys().empty())
      return "all old files are replaced";
    return "the partitions that get rows are replaced, and the others kept";
  }

  Location folder_;
  bool existed_;
  const ExportRequest& request_;
  FolderPositions positions_;
  std::optional<FolderTable> table_;
  LoadSpec spec_;
  std::optional<Replacement> replacement_;
};
// NOLINTEND(bugprone-unchecked-optional-access)

}  // namespace

std::unique_ptr<Sink> MakeFolderSink(const Location& folder, bool exists,
                                     const ExportRequest& request) {
  return std::make_unique<FolderSink>(folder, exists, request);
}

}  // namespace wharf
