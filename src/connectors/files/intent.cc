#include "connectors/files/intent.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/strings.h"
#include "connectors/storage/whole_files.h"
#include "engine/pipeline.h"

namespace wharf {
namespace {

// A line for each fact: a word, and percent-encoded values.
constexpr std::string_view kHeading = "wharf-intent";
constexpr std::string_view kVersion = "1";

std::string Encoded(const std::string& path) { return PercentEncode(path, "/=._-"); }

/// Nothing unless the path stays within the folder.
std::optional<std::string> DecodedPath(const std::string& word) {
  std::string path = PercentDecode(word);
  if (path.empty() || path.starts_with('/') || path.contains('\0') ||
      std::ranges::contains(Split(path, '/'), ".."))
    return std::nullopt;
  return path;
}

bool ParseLine(const std::vector<std::string>& words, Intent& intent) {
  if (words.size() < 2) return false;
  if (words[0] == "step") {
    intent.steps.push_back(PercentDecode(words[1]));
    return words.size() == 2;
  }
  const std::optional<std::string> first = DecodedPath(words[1]);
  const std::optional<std::string> last = DecodedPath(words.back());
  if (!first || !last || words.size() != (words[0] == "add" ? 3 : 2)) return false;
  if (words[0] == "workspace") {
    intent.workspace = *first;
  } else if (words[0] == "origin") {
    intent.origin = *first;
  } else if (words[0] == "add") {
    intent.additions.push_back({*first, *last});
  } else if (words[0] == "remove") {
    intent.removals.push_back(*first);
  } else {
    return false;
  }
  return true;
}

/// Adds the folders from that of `path` up to `folder`.
void AddFolders(const Location& folder, const std::string& path, std::set<std::string>& folders) {
  for (std::string at = path; !at.empty();) folders.insert(folder.path + (at = FolderOf(at)));
}

/// All but `folder` itself.
void RemoveThoseEmpty(const Location& folder, const std::set<std::string>& folders) {
  for (const std::string& deepest : folders | std::views::reverse) {
    if (deepest != folder.path) folder.storage->RemoveIfEmpty(deepest);
  }
}

void Sync(const Location& folder, const std::set<std::string>& folders) {
  folder.storage->Sync(std::vector(folders.begin(), folders.end()));
}

}  // namespace

std::optional<Intent> Intent::Read(const Location& desk) {
  const std::string path = desk.path + kIntentName;
  const std::optional<std::string> recorded = ReadText(*desk.storage, path);
  if (!recorded) return std::nullopt;
  const std::string& text = *recorded;

  const std::string heading = fmt::format("{} {}\n", kHeading, kVersion);
  if (text.starts_with(kHeading) && !text.starts_with(heading)) {
    throw Error(Code::kRefused, "{} was written by a later version of Wharf", path)
        .Hint("let that version complete its export");
  }
  constexpr std::string_view kEnd = "\nend\n";
  Intent intent;
  bool is_whole = text.starts_with(heading) && text.ends_with(kEnd);
  if (is_whole) {
    const size_t length = text.size() - heading.size() - kEnd.size();
    for (const std::string& line : Split(text.substr(heading.size(), length), '\n'))
      is_whole &= ParseLine(Split(line, ' '), intent);
  }
  if (is_whole) return intent;
  throw Error(Code::kRefused, "{} is damaged, so an earlier export cannot be completed", path)
      .Hint("check the folder's files, then remove that one");
}

void Intent::PrepareFolders(const Location& folder) const {
  std::set<std::string> folders;
  for (const Addition& addition : additions) folders.insert(FolderOf(addition.path));
  for (const std::string& path : removals) folders.insert(FolderOf(path));
  for (const std::string& path : folders) folder.storage->PrepareFolder(folder.path + path);
}

void Intent::RemoveEmptyFolders(const Location& folder) const {
  std::set<std::string> folders;
  for (const Addition& addition : additions) AddFolders(folder, addition.path, folders);
  RemoveThoseEmpty(folder, folders);
}

void Intent::Record(const Location& desk) const {
  std::string text = fmt::format("{} {}\nworkspace {}\n", kHeading, kVersion, Encoded(workspace));
  if (!origin.empty()) text += fmt::format("origin {}\n", Encoded(origin));
  for (const auto& [staged, path] : additions)
    text += fmt::format("add {} {}\n", Encoded(staged), Encoded(path));
  for (const std::string& path : removals) text += fmt::format("remove {}\n", Encoded(path));
  for (const std::string& step : steps) text += fmt::format("step {}\n", Encoded(step));
  WriteText(*desk.storage, desk.path + kIntentName, text + "end\n");
}

void Intent::AddFiles(const Location& desk, const Location& folder, const Claim& lock) const {
  Storage& storage = *folder.storage;
  std::set<std::string> filled;
  for (const Addition& addition : additions) AddFolders(folder, addition.path, filled);
  ForEachInParallel(additions.size(), storage.Concurrency(1), [&](size_t i) {
    lock.Confirm();
    const std::string staged = desk.path + additions[i].staged;
    const std::string path = folder.path + additions[i].path;
    storage.PrepareFolder(FolderOf(path));
    if (MoveFile({desk.storage, staged}, {folder.storage, path}) || storage.Stat(path).Exists())
      return;
    throw Error(Code::kRefused, "{} is gone, so the export that staged it cannot be completed",
                staged)
        .Hint(
            fmt::format("remove the files that {0}{1} adds, then {0}{1}", desk.path, kIntentName));
  });
  Sync(folder, filled);
}

void Intent::RemoveFiles(const Location& folder, const Claim& lock) const {
  Storage& storage = *folder.storage;
  std::set<std::string> emptied;
  for (const std::string& path : removals) AddFolders(folder, path, emptied);
  ForEachInParallel(removals.size(), storage.Concurrency(1), [&](size_t i) {
    lock.Confirm();
    storage.Remove(folder.path + removals[i]);
  });
  RemoveThoseEmpty(folder, emptied);
  Sync(folder, emptied);
}

void Intent::DropRecord(const Location& desk, const Claim& lock) {
  lock.Confirm();
  try {
    desk.storage->Remove(desk.path + kIntentName);
    Sync(desk, {desk.path});
  } catch (const Error&) {
    // Without its record, a run that is reported as unfinished would be repeated, not completed.
    if (desk.storage->Stat(desk.path + kIntentName).Exists()) throw;
  }
}

}  // namespace wharf
