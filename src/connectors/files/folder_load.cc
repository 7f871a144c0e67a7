#include "connectors/files/folder_load.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <array>

#include "base/random_id.h"
#include "base/room.h"
#include "base/secrets.h"
#include "connectors/files/file_stager.h"
#include "connectors/storage/workspace.h"

namespace wharf {
namespace {

/// Names that sort in the order in which they were published.
std::string NewStem() {
  const auto now = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
  return fmt::format("part-{:%Y%m%d%H%M%S}{:03}-{}", std::chrono::floor<std::chrono::seconds>(now),
                     now.time_since_epoch().count() % 1000, RandomId().substr(0, 8));
}

/// A first run that delivers nothing leaves nothing.
class NewFolder {
 public:
  NewFolder(const Location& folder, bool exists) : folder_(folder), stays_(exists) {}
  NewFolder(const NewFolder&) = delete;
  NewFolder& operator=(const NewFolder&) = delete;
  ~NewFolder() {
    if (!stays_) folder_.storage->RemoveIfEmpty(folder_.path);
  }

  void Keep() { stays_ = true; }

 private:
  const Location& folder_;
  bool stays_;
};

class FolderLoad : public Load {
 public:
  FolderLoad(Publisher& publisher, bool desk_exists, const FileLayout& table,
             FolderPositions& positions, const LoadSpec& spec, const ExportRequest& request)
      : publisher_(publisher),
        desk_(publisher.desk()),
        new_folder_(desk_, desk_exists),
        table_(table),
        positions_(positions),
        request_(request),
        workspace_(desk_.storage, desk_.path + "_wharf-"),
        stager_({desk_.storage, workspace_.folder()}, table, spec, request) {
    ClearAbandoned();
  }

  std::unique_ptr<Part> Encode(std::span<const Column> columns) const override {
    return stager_.Encode(columns);
  }
  void Stage(std::shared_ptr<const Part> part, RefusalHandler on_refusal) override {
    stager_.Stage(std::move(part), std::move(on_refusal));
  }
  std::string Invite() override { return stager_.Invite(); }
  void Adopt(const std::string& staged) override { stager_.Adopt(staged); }

  Receipt Finish(const KeyFeed& feed_keys) override {
    stager_.Finish(feed_keys);
    desk_.storage->Sync(std::array{desk_.path, FolderOf(desk_.storage->Resolve(desk_.path))});

    lock_ = publisher_.Lock();
    Receipt receipt;
    const std::optional<Intent> pending = Intent::Read(desk_);
    if (pending && IsRerunOf(*pending)) {
      intent_ = *pending;
      is_rerun_ = true;
      return {.notes = {"an interrupted run had begun to publish these same rows, so it was "
                        "completed in place of adding them again"}};
    }
    if (pending) {
      publisher_.Complete(*pending, *lock_);
      receipt.notes.emplace_back("first completed what an interrupted run had begun to publish");
      ClearAbandoned();
    }
    receipt.notes.append_range(Plan());
    return receipt;
  }

  void Commit() override {
    const bool has_work = is_rerun_ || Record();
    new_folder_.Keep();
    if (!has_work) return;
    try {
      publisher_.Complete(intent_, *lock_);
    } catch (...) {
      throw Unfinished(CurrentError());
    }
    try {
      if (is_rerun_) ClearAbandoned();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next run clears it.
    }
  }

 private:
  /// Removes what dead runs staged, unless one of them has an intent to be completed.
  void ClearAbandoned() const { workspace_.ClearAbandoned(desk_.path + kIntentName); }

  std::string Origin() const {
    if (request_.mode != Mode::kAppend || request_.IsIncremental()) return "";
    return fmt::format("{:x}-{}", std::hash<std::string>()(MaskSecrets(request_.source)),
                       stager_.rows());
  }

  /// An append that did not end is run again, and that must not bring its rows twice.
  bool IsRerunOf(const Intent& pending) const {
    if (pending.origin.empty() || pending.origin != Origin()) return false;
    const Location folder = publisher_.Folder().value_or(desk_);
    std::vector<FileStager::Placed> theirs;
    for (const auto& [staged, path] : pending.additions) {
      Location file = {desk_.storage, desk_.path + staged};
      if (!file.storage->Stat(file.path).Exists()) file = {folder.storage, folder.path + path};
      if (!file.storage->Stat(file.path).Exists()) return false;
      theirs.emplace_back(table_.PartitionOf(PartitionsIn(FolderOf(path))), file);
    }
    try {
      return stager_.DigestsOf(theirs) == stager_.DigestsOfStaged();
    } catch (const Error& error) {
      if (error.code() != Code::kMismatch) throw;
      return false;
    }
  }

  /// Returns notes.
  std::vector<std::string> Plan() {
    std::set<std::string> written;
    for (const StagedFiles::Staged& file : stager_.files())
      written.insert(table_.Canonical(file.partition));
    Publisher::Change change = publisher_.Plan(written);
    intent_ = {.workspace = workspace_.folder().substr(desk_.path.size()),
               .origin = Origin(),
               .removals = std::move(change.removals)};
    if (change.needs_file) stager_.AddEmptyFile();
    const std::string stem = NewStem();
    positions_.NoteStaged(stem, stager_.files().size());
    std::map<std::string, size_t> counts;
    for (const auto& [partition, path] : stager_.files()) {
      const std::string& place =
          change.folders.try_emplace(table_.Canonical(partition), partition).first->second;
      intent_.additions.push_back(
          {path.substr(desk_.path.size()),
           fmt::format("{}{}-{:05}{}", place, stem, counts[place]++, table_.format().extension)});
    }
    return std::move(change.notes);
  }

  /// False if there is nothing to do.
  bool Record() {
    positions_.Stage(intent_);
    try {
      if (!publisher_.Ready(intent_)) return false;
      workspace_.Confirm();
      lock_->Confirm();
      intent_.Record(desk_);
    } catch (const Error& error) {
      // After other faults the lock may be lost, and the folders another run's.
      if (IsForLackOfRoom(error) && error.code() == Code::kIo) publisher_.CallOff(intent_);
      if (error.code() != Code::kOutcomeUnknown) throw;
      throw Unfinished(error);
    }
    return true;
  }

  Error Unfinished(const Error& cause) {
    workspace_.Keep(!is_rerun_);
    return Error(Code::kOutcomeUnknown, "{}; {} may have part of the new files", cause.what(),
                 publisher_.Name())
        .Hint("run the same export again, which completes this one");
  }

  Publisher& publisher_;
  const Location& desk_;
  NewFolder new_folder_;
  const FileLayout& table_;
  FolderPositions& positions_;
  const ExportRequest& request_;
  Workspace workspace_;
  FileStager stager_;

  std::unique_ptr<Claim> lock_;
  Intent intent_;
  bool is_rerun_ = false;
};

}  // namespace

std::unique_ptr<Load> BeginFolderLoad(Publisher& publisher, bool desk_exists,
                                      const FileLayout& table, FolderPositions& positions,
                                      const LoadSpec& spec, const ExportRequest& request) {
  return std::make_unique<FolderLoad>(publisher, desk_exists, table, positions, spec, request);
}

}  // namespace wharf
