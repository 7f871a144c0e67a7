#include "base/private_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"

namespace wharf {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPattern = ".wharf-work-XXXXXX";
constexpr std::string_view kPrefix = kPattern.substr(0, kPattern.find('X'));

void RemoveAbandoned(const fs::path& parent) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(parent, ignored)) {
    const fs::path& path = entry.path();
    const std::string name = path.filename();
    if (name.size() != kPattern.size() || !name.starts_with(kPrefix)) continue;
    const File folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC), path);
    struct stat status = {};
    if (fstat(folder.fd(), &status) == 0 && status.st_uid == geteuid() &&
        flock(folder.fd(), LOCK_EX | LOCK_NB) == 0)
      fs::remove_all(path, ignored);
  }
}

/// Creates and locks a new folder in `parent`, and sets `path` to its name.
File Make(const fs::path& parent, fs::path& path) {
  RemoveAbandoned(parent);
  while (true) {
    std::string name = fs::absolute(parent) / kPattern;
    if (mkdtemp(name.data()) == nullptr)
      throw Error::FromErrno("create a folder in", parent.string());
    path = name;
    File folder(open(name.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC), name);
    if (folder.fd() < 0 && errno != ENOENT) throw Error::FromErrno("open", name);
    flock(folder.fd(), LOCK_EX);
    // Another process may have taken it for abandoned before the lock.
    if (fs::exists(path)) return folder;
  }
}

}  // namespace

PrivateFolder::PrivateFolder(const fs::path& parent)
    : handle_(Make(parent.empty() ? fs::temp_directory_path() : parent, path_)) {}

PrivateFolder::~PrivateFolder() {
  std::error_code left_for_next_run;
  fs::remove_all(path_, left_for_next_run);
}

}  // namespace wharf
