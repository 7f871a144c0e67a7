#include "connectors/files/folder_load.h"

#include <fmt/chrono.h>

#include <algorithm>

#include "base/random_id.h"
#include "base/secrets.h"
#include "connectors/files/packed_rows.h"
#include "connectors/files/partition_spool.h"
#include "connectors/files/read_back.h"
#include "connectors/files/staged_files.h"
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
  FolderLoad(Publisher& publisher, bool desk_exists, const FileLayout& table,
             FolderPositions& positions, const LoadSpec& spec, const ExportRequest& request)
      : publisher_(publisher),
        desk_(publisher.desk()),
        new_folder_(desk_, desk_exists),
        table_(table),
        positions_(positions),
        spec_(spec),
        request_(request),
        // An upload holds a part or two besides.
        writers_(std::clamp(spec.buffer_bytes / (16 * kMiB), spec.threads,
                            desk_.storage->Concurrency(spec.threads))),
        staged_(desk_, table),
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
      for (const auto& [partition, digest] : DigestsOfStaged()) found += digest;
      RequireSameFiles(sent_, found);
    }
    staged_.Sync();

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
      staged_.ClearAbandoned();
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

  /// A file, and the canonical name of its partition.
  using Placed = std::pair<std::string, Location>;

  std::map<std::string, Digest> DigestsOf(std::span<const Placed> files) const {
    std::vector<Digest> digests(files.size());
    const size_t at_once = std::clamp<size_t>(files.size(), 1, writers_);
    ForEachInParallel(files.size(), at_once, [&](size_t i) {
      const auto& [storage, path] = files[i].second;
      digests[i] = DigestOfFile(storage->Open(path, storage->Stat(path)), table_.format(),
                                table_.file_columns(), std::max<size_t>(1, spec_.threads / at_once),
                                spec_.buffer_bytes / at_once);
    });
    std::map<std::string, Digest> by_partition;
    for (size_t i = 0; i < files.size(); ++i) by_partition[files[i].first] += digests[i];
    return by_partition;
  }

  std::map<std::string, Digest> DigestsOfStaged() const {
    std::vector<Placed> files;
    for (const auto& [partition, path] : staged_.files())
      files.push_back({table_.Canonical(partition), {desk_.storage, path}});
    return DigestsOf(files);
  }

  std::string Origin() const {
    if (request_.mode != Mode::kAppend || request_.IsIncremental()) return "";
    return fmt::format("{:x}-{}", std::hash<std::string>()(MaskSecrets(request_.source)), rows_);
  }

  /// An append that did not end is run again, and that must not bring its rows twice.
  bool IsRerunOf(const Intent& pending) const {
    if (pending.origin.empty() || pending.origin != Origin()) return false;
    const Location folder = publisher_.Folder().value_or(desk_);
    std::vector<Placed> theirs;
    for (const auto& [staged, path] : pending.additions) {
      Location file = {desk_.storage, desk_.path + staged};
      if (!file.storage->Stat(file.path).Exists()) file = {folder.storage, folder.path + path};
      if (!file.storage->Stat(file.path).Exists()) return false;
      theirs.emplace_back(table_.PartitionOf(PartitionsIn(FolderOf(path))), file);
    }
    try {
      return DigestsOf(theirs) == DigestsOfStaged();
    } catch (const Error& error) {
      if (error.code() != Code::kMismatch) throw;
      return false;
    }
  }

  /// Returns notes.
  std::vector<std::string> Plan() {
    std::set<std::string> written;
    for (const StagedFiles::Staged& file : staged_.files())
      written.insert(table_.Canonical(file.partition));
    Publisher::Change change = publisher_.Plan(written);
    intent_ = {.workspace = staged_.workspace().folder().substr(desk_.path.size()),
               .origin = Origin(),
               .removals = std::move(change.removals)};
    if (change.needs_file) {
      series_.Open();
      series_.Close();
      staged_.Sync();
    }
    const std::string stem = NewStem();
    positions_.NoteStaged(stem, staged_.files().size());
    std::map<std::string, size_t> counts;
    for (const auto& [partition, path] : staged_.files()) {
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
    if (!publisher_.Ready(intent_)) return false;
    staged_.workspace().Confirm();
    lock_->Confirm();
    try {
      intent_.Record(desk_);
    } catch (const Error& error) {
      if (error.code() != Code::kOutcomeUnknown) throw;
      throw Unfinished(error);
    }
    return true;
  }

  Error Unfinished(const Error& cause) {
    staged_.workspace().Keep(!is_rerun_);
    return Error(Code::kOutcomeUnknown, "{}; {} may have part of the new files", cause.what(),
                 publisher_.Name())
        .Hint("run the same export again, which completes this one");
  }

  Publisher& publisher_;
  const Location& desk_;
  NewFolder new_folder_;
  const FileLayout& table_;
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

std::unique_ptr<Load> BeginFolderLoad(Publisher& publisher, bool desk_exists,
                                      const FileLayout& table, FolderPositions& positions,
                                      const LoadSpec& spec, const ExportRequest& request) {
  return std::make_unique<FolderLoad>(publisher, desk_exists, table, positions, spec, request);
}

}  // namespace wharf
