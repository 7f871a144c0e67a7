#include "connectors/files/folder_load.h"

#include <fmt/chrono.h>

#include <algorithm>

#include "base/random_id.h"
#include "base/secrets.h"
#include "connectors/files/packed_rows.h"
#include "connectors/files/partition_spool.h"
#include "connectors/files/read_back.h"
#include "connectors/files/staged_files.h"
#include "connectors/storage/folder_lock.h"
#include "engine/pipeline.h"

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
  FolderLoad(const Location& folder, bool exists, const FolderTable& table,
             Replacement& replacement, FolderPositions& positions, const LoadSpec& spec,
             const ExportRequest& request)
      : folder_(folder),
        new_folder_(folder, exists),
        table_(table),
        replacement_(replacement),
        positions_(positions),
        spec_(spec),
        request_(request),
        // An upload holds a part or two besides.
        writers_(std::clamp(spec.buffer_bytes / (16 * kMiB), spec.threads,
                            folder.storage->Concurrency(spec.threads))),
        staged_(folder, table, request.write),
        series_(staged_, "", spec.buffer_bytes),
        spool_(spec.buffer_bytes, Resources::For(request).batch_bytes,
               std::bind_front(&FolderLoad::WritePartition, this)) {}

  std::unique_ptr<Part> Encode(std::span<const Column> columns) const override {
    const std::vector<Column> values = table_.FileValues(columns);
    return std::make_unique<DigestedPart>(
        IsPartitioned() ? PartitionedRows::Of(values, table_.keys(), table_.KeyValues(columns))
                        : staged_.Encode(values),
        values, table_.file_columns(), request_.verify);
  }

  void Stage(std::shared_ptr<const Part> part, RefusalHandler /*on_refusal*/) override {
    const auto& rows = static_cast<const DigestedPart&>(*part);
    sent_ += rows.digest();
    rows_ += rows.rows();
    if (!IsPartitioned()) return series_.Write(rows.encoded());
    spool_.Add(static_cast<const PartitionedRows&>(rows.encoded()));
  }

  Receipt Finish(const KeyFeed& /*feed_keys*/) override {
    series_.Close();
    spool_.Finish(writers_);
    if (request_.verify) {
      Digest found;
      for (const auto& [partition, digest] : DigestsOf(staged_.files())) found += digest;
      RequireSameFiles(sent_, found);
    }
    staged_.Sync();

    lock_ = LockFolder(folder_, request_.lock_timeout);
    Receipt receipt;
    const std::optional<Intent> pending = Intent::Read(folder_);
    if (pending && IsRerunOf(*pending)) {
      intent_ = *pending;
      is_rerun_ = true;
      return {.notes = {"an interrupted run had begun to publish these same rows, so it was "
                        "completed in place of adding them again"}};
    }
    if (pending) {
      pending->Complete(folder_, *lock_);
      receipt.notes.emplace_back("first completed what an interrupted run had begun to publish");
      staged_.ClearAbandoned();
    }
    const std::vector<OldFile> old_files = ListOldFiles(folder_, std::nullopt, spec_.threads);
    table_.RequireFit(old_files);
    Plan(old_files);
    receipt.notes.append_range(replacement_.Notes(old_files, intent_.removals));
    return receipt;
  }

  void Commit() override {
    const bool has_work = is_rerun_ || Record();
    new_folder_.Keep();
    if (!has_work) return;
    try {
      intent_.Complete(folder_, *lock_);
    } catch (...) {
      throw Unfinished(CurrentError());
    }
    try {
      if (is_rerun_) staged_.ClearAbandoned();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next run clears it.
    }
  }

 private:
  bool IsPartitioned() const { return !table_.keys().empty(); }

  void WritePartition(const std::string& partition, const PartitionSpool::Reader& rows) {
    StagedFiles::Series series(staged_, partition, spec_.buffer_bytes / writers_);
    rows([&](Buffer packed) {
      series.Write(*staged_.Encode(UnpackRows(std::move(packed), table_.file_columns())));
    });
    series.Close();
  }

  std::map<std::string, Digest> DigestsOf(std::span<const StagedFiles::Staged> files) const {
    std::vector<Digest> digests(files.size());
    const size_t at_once = std::clamp<size_t>(files.size(), 1, writers_);
    ForEachInParallel(files.size(), at_once, [&](size_t i) {
      const std::string& path = files[i].path;
      digests[i] =
          DigestOfFile(folder_.storage->Open(path, folder_.storage->Stat(path)), table_.format(),
                       table_.file_columns(), std::max<size_t>(1, spec_.threads / at_once),
                       spec_.buffer_bytes / at_once);
    });
    std::map<std::string, Digest> by_partition;
    for (size_t i = 0; i < files.size(); ++i)
      by_partition[table_.Canonical(files[i].partition)] += digests[i];
    return by_partition;
  }

  std::string Origin() const {
    if (request_.mode != Mode::kAppend || request_.IsIncremental()) return "";
    return fmt::format("{:x}-{}", std::hash<std::string>()(MaskSecrets(request_.source)), rows_);
  }

  /// An append that did not end is run again, and that must not bring its rows twice.
  bool IsRerunOf(const Intent& pending) const {
    if (pending.origin.empty() || pending.origin != Origin()) return false;
    std::unordered_map<std::string, std::string> added;
    for (const auto& [staged, path] : pending.additions) {
      const bool has_moved = !folder_.storage->Stat(folder_.path + staged).Exists();
      added[path] = folder_.path + (has_moved ? path : staged);
    }
    std::vector<StagedFiles::Staged> theirs;
    for (const OldFile& file : ListOldFiles(folder_, pending, spec_.threads)) {
      if (added.contains(file.path)) theirs.push_back({table_.PartitionOf(file), added[file.path]});
    }
    try {
      return DigestsOf(theirs) == DigestsOf(staged_.files());
    } catch (const Error& error) {
      if (error.code() != Code::kMismatch) throw;
      return false;
    }
  }

  void Plan(std::span<const OldFile> old_files) {
    std::set<std::string> written;
    for (const StagedFiles::Staged& file : staged_.files())
      written.insert(table_.Canonical(file.partition));
    intent_ = {.workspace = staged_.workspace().folder().substr(folder_.path.size()),
               .origin = Origin(),
               .removals = replacement_.Removals(old_files, written)};

    // Another program may have spelled a partition's folder otherwise.
    std::map<std::string, std::string> folders;
    size_t own_files = 0;
    for (const OldFile& file : old_files) {
      if (!file.IsOf(table_.format().name)) continue;
      ++own_files;
      if (request_.mode != Mode::kRecreate) folders[table_.PartitionOf(file)] = FolderOf(file.path);
    }
    if (!IsPartitioned() && written.empty() && own_files <= intent_.removals.size()) {
      // A file without rows keeps the columns.
      series_.Open();
      series_.Close();
      staged_.Sync();
    }
    const std::string stem = NewStem();
    positions_.NoteStaged(stem, staged_.files().size());
    std::map<std::string, size_t> counts;
    for (const auto& [partition, path] : staged_.files()) {
      const std::string& place =
          folders.try_emplace(table_.Canonical(partition), partition).first->second;
      intent_.additions.push_back(
          {path.substr(folder_.path.size()),
           fmt::format("{}{}-{:05}{}", place, stem, counts[place]++, table_.format().extension)});
    }
  }

  /// False if there is nothing to do.
  bool Record() {
    positions_.Stage(intent_);
    if (intent_.additions.empty() && intent_.removals.empty()) return false;
    // What is bound to fail does so while it can still be called off.
    std::set<std::string> folders;
    for (const Intent::Addition& addition : intent_.additions)
      folders.insert(FolderOf(addition.path));
    for (const std::string& path : intent_.removals) folders.insert(FolderOf(path));
    for (const std::string& path : folders) folder_.storage->PrepareFolder(folder_.path + path);
    staged_.workspace().Confirm();
    lock_->Confirm();
    try {
      intent_.Record(folder_);
    } catch (const Error& error) {
      if (error.code() != Code::kOutcomeUnknown) throw;
      throw Unfinished(error);
    }
    return true;
  }

  Error Unfinished(const Error& cause) {
    staged_.workspace().Keep(!is_rerun_);
    return Error(Code::kOutcomeUnknown, "{}; {} may have part of the new files", cause.what(),
                 folder_.path)
        .Hint("run the same export again, which completes this one");
  }

  const Location& folder_;
  NewFolder new_folder_;
  const FolderTable& table_;
  Replacement& replacement_;
  FolderPositions& positions_;
  const LoadSpec& spec_;
  const ExportRequest& request_;
  size_t writers_;
  StagedFiles staged_;
  StagedFiles::Series series_;
  PartitionSpool spool_;
  Digest sent_;
  uint64_t rows_ = 0;

  std::unique_ptr<Claim> lock_;
  Intent intent_;
  bool is_rerun_ = false;
};

}  // namespace

std::unique_ptr<Load> BeginFolderLoad(const Location& folder, bool exists, const FolderTable& table,
                                      Replacement& replacement, FolderPositions& positions,
                                      const LoadSpec& spec, const ExportRequest& request) {
  return std::make_unique<FolderLoad>(folder, exists, table, replacement, positions, spec, request);
}

}  // namespace wharf
