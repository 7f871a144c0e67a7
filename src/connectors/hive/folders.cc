#include "connectors/hive/folders.h"

#include "base/cancel.h"
#include "base/secrets.h"
#include "base/strings.h"
#include "connectors/files/location.h"

namespace wharf::hive {
namespace {

/// "s3://bucket"; empty for a local path.
std::string RootOf(const std::string& path) {
  const std::string scheme = SchemeOf(path);
  return scheme.empty() ? "" : path.substr(0, path.find('/', scheme.size() + 3));
}

}  // namespace

void Folders::Know(const Location& folder) { by_root_[RootOf(folder.path)] = folder.storage; }

std::optional<Location> Folders::Find(const std::string& location) {
  std::string path = AsFolder(location);
  if (path.starts_with("file:///")) path.erase(0, std::size("file://") - 1);
  if (path.starts_with("file:/") && !path.starts_with("file://"))
    path.erase(0, std::size("file:") - 1);
  if (!path.starts_with('/') && !IsStoreScheme(SchemeOf(path))) return std::nullopt;
  std::shared_ptr<Storage>& storage = by_root_[RootOf(path)];
  if (storage == nullptr) storage = Locate(path).storage;
  return Location{storage, path};
}

std::optional<Location> Folders::Reach(const std::string& location) {
  try {
    std::optional<Location> folder = Find(location);
    if (folder && (folder->storage->Stat(folder->path).IsFolder() || !RootOf(folder->path).empty()))
      return folder;
  } catch (const Error&) {
    ThrowIfStopRequested();
  }
  return std::nullopt;
}

Location LocateFolder(std::string_view option, const std::string& given) {
  const std::string text = ExpandPlaceholders(given);
  const std::string scheme = SchemeOf(text);
  if (!scheme.empty() && scheme != "file" && !IsStoreScheme(scheme))
    throw Error(Code::kUsage, "--{} takes a folder, or an s3://, gs://, abfs:// or hdfs:// URL",
                option);
  const bool is_file_url = scheme == "file" || text.starts_with("file:/");
  Location folder =
      Locate(is_file_url ? PercentDecode(text.substr(scheme.empty() ? std::size("file:") - 1
                                                                    : std::size("file://") - 1))
                         : text);
  folder.path = AsFolder(folder.path);
  return folder;
}

std::string AsServerLocation(const Location& folder) {
  if (RootOf(folder.path).empty()) return "file:" + folder.storage->Resolve(folder.path);
  return folder.path.substr(0, folder.path.find_last_not_of('/') + 1);
}

}  // namespace wharf::hive
