#include "connectors/files/folder_positions.h"

#include <algorithm>

#include "base/strings.h"
#include "connectors/storage/whole_files.h"

namespace wharf {
namespace {

constexpr std::string_view kFolder = "_wharf_state/";
/// Without ".json", so that no other program's glob takes it for data.
constexpr std::string_view kEnding = ".position";

std::string PathOf(const std::string& name) {
  return fmt::format("{}_{}{}", kFolder, PercentEncode(name, "._-"), kEnding);
}

}  // namespace

std::optional<std::string> FolderPositions::Read(const std::string& name) const {
  return publisher_.Folder().and_then([&](const Location& folder) {
    return ReadText(*folder.storage, folder.path + PathOf(name));
  });
}

std::unique_ptr<Claim> FolderPositions::Settle() const {
  if (request_.dry_run || !publisher_.Folder()) return nullptr;
  std::unique_ptr<wharf::Claim> lock = publisher_.Lock();
  if (const std::optional<Intent> pending = Intent::Read(publisher_.desk()))
    publisher_.Complete(*pending, *lock);
  return lock;
}

std::optional<std::string> FolderPositions::Claim(const std::string& name) {
  name_ = name;
  const std::unique_ptr<wharf::Claim> lock = Settle();
  // A dry run has left an intent pending, which counts as carried out.
  const Location& desk = publisher_.desk();
  for (const auto& [staged, path] :
       (request_.dry_run ? Intent::Read(desk) : std::nullopt).value_or(Intent()).additions) {
    if (path == PathOf(name)) claimed_ = ReadText(*desk.storage, desk.path + staged);
  }
  if (!claimed_) claimed_ = Read(name);
  return claimed_;
}

void FolderPositions::Save(const std::string& text) {
  if (Read(name_) != claimed_) throw PositionMoved();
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
  if (lock != nullptr && Read(name_) != claimed_) throw PositionMoved();
  return publisher_.Count(census);
}

void FolderPositions::NoteStaged(const std::string& stem, size_t count) {
  evidence_ = fmt::format("{} {}", stem, count);
}

bool FolderPositions::Holds(const std::string& evidence) {
  const std::string stem = evidence.substr(0, evidence.find(' '));
  const std::unique_ptr<wharf::Claim> lock = Settle();
  const auto count = std::ranges::count_if(publisher_.OldFiles(), [&](const OldFile& file) {
    return NameOf(file.path).starts_with(stem);
  });
  return evidence == fmt::format("{} {}", stem, count);
}

void FolderPositions::Stage(Intent& intent) const {
  intent.removals.append_range(void_paths_);
  if (!saved_) return;
  const std::string staged = intent.workspace + "position";
  const Location& desk = publisher_.desk();
  const std::unique_ptr<ScratchFile> file = desk.storage->CreateScratch(desk.path + staged);
  file->Write(*saved_);
  file->Close();
  desk.storage->Sync(std::array{desk.path + staged, desk.path + intent.workspace});
  intent.additions.push_back({staged, PathOf(name_)});
}

std::map<std::string, std::string> FolderPositions::List() {
  const std::unique_ptr<wharf::Claim> lock = Settle();
  return ReadAll();
}

std::map<std::string, std::string> FolderPositions::ReadAll() const {
  std::map<std::string, std::string> texts;
  const std::optional<Location> folder = publisher_.Folder();
  if (!folder) return texts;
  for (const Entry& entry : folder->storage->List(folder->path + std::string(kFolder))) {
    if (!entry.name.ends_with(kEnding)) continue;
    const std::string name =
        PercentDecode(entry.name.substr(1, entry.name.size() - kEnding.size() - 1));
    texts[name] = Read(name).value_or("");
  }
  return texts;
}

void FolderPositions::Forget(std::span<const std::string> names) {
  const std::unique_ptr<wharf::Claim> lock = Settle();
  const std::optional<Location> folder = publisher_.Folder();
  if (!folder) return;
  for (const std::string& name : names) folder->storage->Remove(folder->path + PathOf(name));
  folder->storage->Sync(std::array{folder->path + std::string(kFolder)});
}

}  // namespace wharf
