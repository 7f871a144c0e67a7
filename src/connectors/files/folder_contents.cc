#include "connectors/files/folder_contents.h"

#include <algorithm>
#include <unordered_set>

#include "base/strings.h"
#include "connectors/files/true_cause.h"
#include "engine/pipeline.h"
#include "formats/registry/detection.h"
#include "formats/registry/formats.h"

namespace wharf {
namespace {

/// Sets the format, or returns false for a file that may not be data.
bool FindFormat(OldFile& file) {
  const std::string name = LowerAscii(NameOf(file.path));
  if (!name.contains(".txt")) file.format = FormatOfExtension(name);
  if (!file.format.empty()) return true;
  if (name.contains('.') && !file.HasPartName()) return false;
  try {
    const auto tables =
        WithTrueCause([&] { return OpenDataFiles(Watched(file.listed.input), {}); });
    // Whatever has no other mark is read as CSV.
    if (!tables.empty() && tables.front().format != "csv") file.format = tables.front().format;
    if (tables.empty()) return false;
  } catch (const Error& error) {
    if (error.code() != Code::kInvalidData && error.code() != Code::kLimit) throw;
  }
  return !file.format.empty() || file.HasPartName();
}

void Apply(const Location& folder, const Intent& intent, std::vector<OldFile>& files) {
  const std::unordered_set<std::string> removed(intent.removals.begin(), intent.removals.end());
  std::erase_if(files, [&](const OldFile& file) { return removed.contains(file.path); });
  std::unordered_set<std::string> present;
  for (const OldFile& file : files) present.insert(file.path);
  for (const auto& [staged, path] : intent.additions) {
    if (present.contains(path)) continue;
    const Entry entry = folder.storage->Stat(folder.path + staged);
    if (!entry.IsFile()) continue;
    ListedFile listed = {folder.storage->Open(folder.path + staged, entry), entry};
    listed.input.name = folder.path + path;
    listed.partitions = PartitionsIn(FolderOf(path));
    files.push_back({std::move(listed), path});
  }
}

}  // namespace

bool OldFile::IsOf(std::string_view target_format) const {
  if (!format.empty()) return format == target_format;
  return target_format == "csv" || target_format == "tsv" || target_format == "hive";
}

bool OldFile::IsInPartitionsOnly() const {
  return std::ranges::count(path, '/') == std::ssize(listed.partitions);
}

bool OldFile::HasPartName() const { return IsPartName(path); }

std::vector<OldFile> ListOldFiles(const Location& folder, const std::optional<Intent>& pending,
                                  size_t threads) {
  const Listing listing(folder, {}, threads);
  for (const std::string& other : listing.unsettled()) {
    if (other == folder.path) continue;
    throw Error(Code::kUnavailable, "an export to {} is not complete", other)
        .Hint("wait for that export to end; if it has died, run it again");
  }
  std::vector<OldFile> files;
  for (const ListedFile& file : listing.files()) {
    // A folder that is missing, and has a wildcard in its name, was taken for a glob.
    if (file.input.name.starts_with(folder.path))
      files.push_back({file, file.input.name.substr(folder.path.size())});
  }
  if (pending) Apply(folder, *pending, files);
  ForEachInParallel(files.size(), folder.storage->Concurrency(threads), [&](size_t i) {
    if (!FindFormat(files[i])) files[i].path.clear();
  });
  std::erase_if(files, [](const OldFile& file) { return file.path.empty(); });
  return files;
}

}  // namespace wharf
