#include "connectors/files/folder_positions.h"

#include <algorithm>

#include "base/strings.h"
#include "connectors/files/file_table.h"
#include "connectors/storage/folder_lock.h"
#include "engine/tracked_column.h"

namespace wharf {
namespace {

constexpr std::string_view kFolder = "_wharf_state/";
/// Without ".json", so that no other program's glob takes it for data.
constexpr std::string_view kEnding = ".position";

std::string PathOf(const std::string& name) {
  return fmt::format("{}_{}{}", kFolder, PercentEncode(name, "._-"), kEnding);
}

}  // namespace

std::optional<std::string> FolderPositions::Read(const std::string& path) const {
  const Entry entry = folder_.storage->Stat(folder_.path + path);
  if (!entry.Exists()) return std::nullopt;
  std::string text(entry.size, '\0');
  text.resize(folder_.storage->Open(folder_.path + path, entry).open()->ReadAt(0, text));
  return text;
}

std::unique_ptr<Claim> FolderPositions::Settle() const {
  if (request_.dry_run || !folder_.storage->Stat(folder_.path).Exists()) return nullptr;
  std::unique_ptr<wharf::Claim> lock = LockFolder(folder_, request_.lock_timeout);
  if (const std::optional<Intent> pending = Intent::Read(folder_))
    pending->Complete(folder_, *lock);
  return lock;
}

std::vector<OldFile> FolderPositions::OldFiles() const {
  if (!folder_.storage->Stat(folder_.path).Exists()) return {};
  return ListOldFiles(folder_, Intent::Read(folder_), Resources::For(request_).threads);
}

std::optional<std::string> FolderPositions::Claim(const std::string& name) {
  name_ = name;
  const std::unique_ptr<wharf::Claim> lock = Settle();
  // A dry run has left an intent pending, which counts as carried out.
  for (const auto& [staged, path] :
       (request_.dry_run ? Intent::Read(folder_) : std::nullopt).value_or(Intent()).additions) {
    if (path == PathOf(name)) claimed_ = Read(staged);
  }
  if (!claimed_) claimed_ = Read(PathOf(name));
  return claimed_;
}

void FolderPositions::Save(const std::string& text) {
  if (Read(PathOf(name_)) != claimed_) throw PositionMoved();
  saved_ = text;
}

void FolderPositions::Void(const std::function<bool(const std::string&)>& is_void) {
  for (const auto& [name, text] : ReadAll()) {
    if (is_void(text)) void_paths_.push_back(PathOf(name));
  }
}

uint64_t FolderPositions::Count(const Census& census) {
  if (evidence_) return census.rows;
  const std::unique_ptr<wharf::Claim> lock = Settle();
  // The files that are counted must be those that go with the position.
  if (lock != nullptr && Read(PathOf(name_)) != claimed_) throw PositionMoved();
  std::vector<ListedFile> files;
  for (const OldFile& file : OldFiles()) {
    if (file.IsOf(format_->name)) files.push_back(file.listed);
  }
  if (files.empty()) return 0;
  ReadOptions options = format_->read_back;
  options.surveys_structure = true;
  return CountRows(FileTable(std::move(files), options, Resources::For(request_).threads), census,
                   request_.time_zone);
}

void FolderPositions::NoteStaged(const std::string& stem, size_t count) {
  evidence_ = fmt::format("{} {}", stem, count);
}

bool FolderPositions::Holds(const std::string& evidence) {
  const std::string stem = evidence.substr(0, evidence.find(' '));
  const std::unique_ptr<wharf::Claim> lock = Settle();
  const auto count = std::ranges::count_if(
      OldFiles(), [&](const OldFile& file) { return NameOf(file.path).starts_with(stem); });
  return evidence == fmt::format("{} {}", stem, count);
}

void FolderPositions::Stage(Intent& intent) const {
  intent.removals.append_range(void_paths_);
  if (!saved_) return;
  const std::string staged = intent.workspace + "position";
  const std::unique_ptr<ScratchFile> file = folder_.storage->CreateScratch(folder_.path + staged);
  file->Write(*saved_);
  file->Close();
  folder_.storage->Sync(std::array{folder_.path + staged, folder_.path + intent.workspace});
  intent.additions.push_back({staged, PathOf(name_)});
}

std::map<std::string, std::string> FolderPositions::List() {
  const std::unique_ptr<wharf::Claim> lock = Settle();
  return ReadAll();
}

std::map<std::string, std::string> FolderPositions::ReadAll() const {
  std::map<std::string, std::string> texts;
  for (const Entry& entry : folder_.storage->List(folder_.path + std::string(kFolder))) {
    if (!entry.name.ends_with(kEnding)) continue;
    const std::string name =
        PercentDecode(entry.name.substr(1, entry.name.size() - kEnding.size() - 1));
    texts[name] = Read(PathOf(name)).value_or("");
  }
  return texts;
}

void FolderPositions::Forget(std::span<const std::string> names) {
  const std::unique_ptr<wharf::Claim> lock = Settle();
  for (const std::string& name : names) folder_.storage->Remove(folder_.path + PathOf(name));
  folder_.storage->Sync(std::array{folder_.path + std::string(kFolder)});
}

}  // namespace wharf
