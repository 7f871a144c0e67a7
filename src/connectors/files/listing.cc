#include "connectors/files/listing.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <glob.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <functional>
#include <memory>

#include "base/cancel.h"
#include "base/strings.h"
#include "connectors/files/local_input.h"
#include "formats/registry/formats.h"

namespace wharf {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kWildcards = "*?[{";

/// A partition's key may start with an underscore, though.
bool IsHidden(const fs::path& name) {
  return name.native().starts_with('.') ||
         (name.native().starts_with('_') && !name.native().contains('='));
}

/// Such a table keeps replaced and deleted rows in its files, so reading those would be wrong.
void RefuseVersionedTable(const fs::path& entry) {
  const std::string name = entry.filename();
  const auto numbered = [&](std::string_view prefix) {
    return name.starts_with(prefix) && name.size() >= prefix.size() + 7 &&
           std::ranges::all_of(name.substr(prefix.size(), 7), IsDigit) &&
           name[prefix.size()] == '0';
  };
  std::string_view kind;
  if (numbered("delta_") || numbered("base_") || numbered("delete_delta_"))
    kind = "transactional Hive";
  if (name == "_delta_log") kind = "Delta Lake";
  if (name == ".hoodie") kind = "Hudi";
  if (kind.empty() || !fs::is_directory(entry)) return;
  throw Error(Code::kRefused, "{} belongs to a {} table, whose files cannot be read as they are",
              entry.native(), kind)
      .Hint("export a plain copy of the table");
}

std::vector<PartitionValue> PartitionsOf(const fs::path& file, const fs::path& root) {
  std::vector<PartitionValue> partitions;
  for (const fs::path& folder : file.parent_path().lexically_normal().lexically_relative(root)) {
    const std::string& name = folder.native();
    const size_t equals = name.find('=');
    if (equals == 0 || equals == std::string::npos) continue;
    PartitionValue& partition = partitions.emplace_back(PercentDecode(name.substr(0, equals)));
    if (const std::string value = name.substr(equals + 1); value != "__HIVE_DEFAULT_PARTITION__") {
      partition.value = PercentDecode(value);
    }
  }
  return partitions;
}

void SortByName(std::vector<std::string>& paths) {
  std::ranges::sort(paths, [](const std::string& a, const std::string& b) {
    return strverscmp(a.c_str(), b.c_str()) < 0;
  });
}

bool IsLinkToFolder(const std::string& path) {
  return fs::is_symlink(path) && fs::is_directory(path);
}

fs::path Resolved(const fs::path& path) {
  return fs::weakly_canonical(fs::absolute(path.empty() ? "." : path));
}

}  // namespace

Listing::Listing(const std::string& location) {
  std::error_code reported_by_add;
  const fs::file_status status = fs::status(location, reported_by_add);
  if (location == "-") {
    files_.push_back({PipedFile(File::Inherited(STDIN_FILENO, "standard input"))});
  } else if (fs::is_other(status)) {
    files_.push_back({PipedFile(File::Open(location, O_RDONLY))});
  } else if (!fs::exists(status) && location.find_first_of(kWildcards) != std::string::npos) {
    AddGlob(location);
  } else {
    const bool is_folder = fs::is_directory(status);
    root_ = (is_folder ? fs::path(location) : fs::path(location).parent_path()).lexically_normal();
    Add(location, 0);
    base_name_ = is_folder ? Resolved(location).filename() : fs::path(StemOf(location));
  }
  if (files_.empty()) {
    throw Error(Code::kNotFound, "no data file matches {}", location)
        .Hint("files whose names start with _ or . are not data");
  }
}

void Listing::Add(const std::string& path, int depth) {
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0) throw Error::FromErrno("read", path);
  if (S_ISDIR(status.st_mode)) {
    AddFolder(path, depth);
  } else if (S_ISREG(status.st_mode)) {
    files_.push_back({LocalFile(path, status), status.st_size, PartitionsOf(path, root_)});
  }
}

void Listing::AddFolder(const std::string& path, int depth) {
  ThrowIfStopRequested();
  // A folder that links lead to is read once, and under its own name where that is listed.
  const fs::path resolved = Resolved(path);
  if ((fs::is_symlink(path) && Covers(path)) || !listed_.insert(resolved).second) return;
  if (depth == 0 || fs::is_symlink(path)) folders_.push_back(resolved);
  std::vector<std::string> entries;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, error)) {
    RefuseVersionedTable(entry.path());
    if (!IsHidden(entry.path().filename())) entries.push_back(entry.path());
  }
  if (error) throw Error(Code::kIo, "cannot list {}: {}", path, error.message());
  SortByName(entries);
  for (const std::string& entry : entries) Add(entry, depth + 1);
}

void Listing::AddGlob(const std::string& pattern) {
  const size_t slash = pattern.rfind('/', pattern.find_first_of(kWildcards));
  const std::string folder = slash == std::string::npos ? "" : pattern.substr(0, slash + 1);
  root_ = fs::path(folder).lexically_normal();
  pattern_ = Resolved(folder) / pattern.substr(folder.size());
  base_name_ = Resolved(folder).filename();
  if (pattern.contains("**")) {
    throw Error(Code::kUsage, "** is not a wildcard here")
        .Hint("name the folder: everything below it is read");
  }

  glob_t found = {};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> owner(&found, globfree);
  const auto is_fatal = [](const char*, int number) {
    return number == ENOENT || number == ENOTDIR ? 0 : 1;
  };
  // NOLINTNEXTLINE(concurrency-mt-unsafe): it is only when expanding a tilde.
  if (glob(pattern.c_str(), GLOB_BRACE | GLOB_NOSORT, is_fatal, &found) == GLOB_ABORTED)
    throw Error::FromErrno("list", pattern);
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  SortByName(paths);
  paths.erase(std::ranges::unique(paths).begin(), paths.end());
  std::ranges::stable_partition(paths, std::not_fn(IsLinkToFolder));
  if (!paths.empty()) {
    for (const char* marker : {"_delta_log", ".hoodie"})
      RefuseVersionedTable(fs::path(folder) / marker);
  }
  for (const std::string& path : paths) {
    const fs::path below = path.substr(folder.size());
    if (std::ranges::any_of(below, IsHidden)) continue;
    fs::path step = folder;
    for (const fs::path& name : below) RefuseVersionedTable(step /= name);
    Add(path, 0);
  }
}

bool Listing::Covers(const std::string& path) const {
  const fs::path resolved = Resolved(path);
  for (const std::string& folder : folders_) {
    const fs::path below = resolved.lexically_relative(folder);
    // This takes ".." for hidden too, and rightly: it leads out of the folder.
    if (below == "." || std::ranges::none_of(below, IsHidden)) return true;
  }
  if (!pattern_.empty() && !IsHidden(resolved.filename()) &&
      fnmatch(pattern_.c_str(), resolved.c_str(), FNM_PATHNAME) == 0) {
    return true;
  }
  std::error_code absent;
  return fs::is_regular_file(resolved, absent) &&
         std::ranges::any_of(files_, [&](const ListedFile& file) {
           return file.bytes && fs::equivalent(file.input.name, resolved, absent);
         });
}

}  // namespace wharf
