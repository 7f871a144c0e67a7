#include "connectors/files/folder_sink.h"

#include "connectors/files/file_stager.h"
#include "connectors/files/file_table.h"
#include "connectors/files/folder_load.h"
#include "connectors/files/folder_table.h"
#include "connectors/files/location.h"
#include "connectors/files/replacement.h"
#include "connectors/files/versioned_tables.h"
#include "connectors/storage/folder_lock.h"
#include "engine/pipeline.h"
#include "engine/tracked_column.h"

namespace wharf {
namespace {

// NOLINTBEGIN(bugprone-unchecked-optional-access): the contract fixes the order of the calls.
class FolderSink : public Sink, private Publisher {
 public:
  FolderSink(Location folder, bool exists, const ExportRequest& request)
      : folder_(std::move(folder)),
        existed_(exists),
        request_(request),
        positions_(*this, request) {}

  // NOLINTNEXTLINE(misc-override-with-different-visibility): it is public in `Sink`.
  std::string Name() const override { return folder_.path; }
  std::string LocalPath() const override { return folder_.path; }

  std::optional<ExistingTarget> Open(const std::string& /*default_table*/) override {
    if (!existed_ && request_.no_create)
      throw Error(Code::kNotFound, "{} does not exist, and --no-create was given", Name());
    RefuseRejectsInside();
    Examine([&](std::span<const OldFile> files) { table_.emplace(folder_.path, files, request_); });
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
        .reason = replacement_->Effect(),
        .locks = {"the folder, against other exports, while files are published"},
        .caveat =
            "files are published one by one, so another program may see part of them meanwhile, "
            "or after a crash until the next export to the folder completes them",
        .most_tasks = UINT32_MAX};
  }

  std::unique_ptr<Load> Begin() override {
    return BeginFolderLoad(*this, existed_, *table_, positions_, spec_, request_);
  }

  std::unique_ptr<Load> BeginShare(const std::string& invitation, size_t /*share*/) override {
    return BeginFileShare(folder_.storage, invitation, *table_, spec_, request_);
  }

 private:
  const Location& desk() const override { return folder_; }
  std::optional<Location> Folder() override {
    return folder_.storage->Stat(folder_.path).Exists() ? std::optional(folder_) : std::nullopt;
  }
  std::unique_ptr<Claim> Lock() override { return LockFolder(folder_, request_.lock_timeout); }

  std::vector<OldFile> OldFiles() override {
    if (!Folder()) return {};
    return ListOldFiles(folder_, Intent::Read(folder_), Resources::For(request_).threads);
  }

  uint64_t Count(const Census& census) override {
    std::vector<ListedFile> files;
    for (const OldFile& file : OldFiles()) {
      if (file.IsOf(table_->format().name)) files.push_back(file.listed);
    }
    if (files.empty()) return 0;
    ReadOptions options = table_->format().read_back;
    options.surveys_structure = true;
    return CountRows(FileTable(std::move(files), options, Resources::For(request_).threads), census,
                     request_.time_zone);
  }

  Change Plan(const std::set<std::string>& written) override {
    const std::vector<OldFile> files = ListOldFiles(folder_, std::nullopt, spec_.threads);
    table_->RequireFit(files);
    Change change = {.removals = replacement_->Removals(files, written)};
    size_t own_files = 0;
    for (const OldFile& file : files) {
      if (!file.IsOf(table_->format().name)) continue;
      ++own_files;
      if (request_.mode != Mode::kRecreate)
        change.folders[table_->PartitionOf(file.listed.partitions)] = FolderOf(file.path);
    }
    change.needs_file =
        table_->keys().empty() && written.empty() && own_files <= change.removals.size();
    change.notes = replacement_->Notes(files, change.removals);
    return change;
  }

  bool Ready(Intent& intent) override {
    intent.PrepareFolders(folder_);
    return !intent.additions.empty() || !intent.removals.empty();
  }

  void CallOff(const Intent& intent) override { intent.RemoveEmptyFolders(folder_); }

  void Complete(const Intent& intent, const Claim& lock) override {
    if (!intent.steps.empty()) {
      throw Error(Code::kRefused, "an export to the Hive table in {} is not complete", Name())
          .Hint("wait for that export to end; if it has died, run it again");
    }
    intent.AddFiles(folder_, folder_, lock);
    intent.RemoveFiles(folder_, lock);
    Intent::DropRecord(folder_, lock);
  }

  /// Shows `look` the folder's files, while no other run changes them.
  void Examine(const std::function<void(std::span<const OldFile>)>& look) {
    const std::unique_ptr<Claim> lock = existed_ && !request_.dry_run ? Lock() : nullptr;
    if (existed_) return look(OldFiles());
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
