#include "base/staged_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <tuple>

#include "base/error.h"
#include "base/random_id.h"

namespace wharf {
namespace {

namespace fs = std::filesystem;

fs::path FollowLinks(const std::string& path) {
  fs::path resolved = fs::weakly_canonical(fs::absolute(path));
  // A link whose file does not exist yet is left unresolved above.
  if (fs::is_symlink(resolved)) return resolved.parent_path() / fs::read_symlink(resolved);
  return resolved;
}

std::string AsidePrefix(const fs::path& path) {
  constexpr size_t kLongestStem = 200;  // Leaves room under NAME_MAX.
  return "." + path.filename().string().substr(0, kLongestStem) + ".wharf-";
}

void RemoveLeftovers(const fs::path& path) {
  const std::string prefix = AsidePrefix(path);
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(path.parent_path(), unreadable)) {
    if (!entry.path().filename().string().starts_with(prefix)) continue;
    const File leftover(open(entry.path().c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW), entry.path());
    if (flock(leftover.fd(), LOCK_EX | LOCK_NB) == 0) unlink(entry.path().c_str());
  }
}

/// Creates and locks a new file beside `path`, and sets `aside` to its name.
File CreateAside(const fs::path& path, fs::path& aside) {
  std::error_code reported_by_open;
  fs::create_directories(path.parent_path(), reported_by_open);
  RemoveLeftovers(path);
  struct stat replaced = {};
  const bool replaces = stat(path.c_str(), &replaced) == 0;
  while (true) {
    aside = path.parent_path() / (AsidePrefix(path) + RandomId());
    File file(open(aside.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, replaces ? 0600 : 0666),
              path);
    if (file.fd() < 0) throw Error::FromErrno("create", path.native());
    flock(file.fd(), LOCK_EX);
    // Another run may have taken it for a leftover before the lock.
    if (!fs::exists(aside)) continue;
    if (replaces) {
      std::ignore = fchown(file.fd(), replaced.st_uid, replaced.st_gid) == 0 ||
                    fchown(file.fd(), -1, replaced.st_gid) == 0;
      fchmod(file.fd(), replaced.st_mode & 0777);
    }
    return file;
  }
}

bool RenameUnlessTaken(const fs::path& from, const fs::path& to) {
  if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return true;
  // NFS has no such rename.
  if (errno != EINVAL || link(from.c_str(), to.c_str()) != 0) return false;
  unlink(from.c_str());
  return true;
}

}  // namespace

StagedFile::StagedFile(const std::string& path)
    : path_(FollowLinks(path)), file_(CreateAside(path_, aside_)) {}

StagedFile::~StagedFile() {
  if (!aside_.empty()) unlink(aside_.c_str());
}

void StagedFile::Write(std::string_view bytes) { file_.WriteBehind(bytes); }

void StagedFile::Publish(bool replace) {
  file_.Sync();
  const bool renamed =
      replace ? std::rename(aside_.c_str(), path_.c_str()) == 0 : RenameUnlessTaken(aside_, path_);
  if (!renamed) throw Error::FromErrno("publish", path_.native());
  aside_.clear();
  // A folder that may be written but not listed cannot be opened to sync it.
  const File folder(open(path_.parent_path().c_str(), O_RDONLY | O_CLOEXEC), path_.parent_path());
  if (folder.fd() >= 0 && fsync(folder.fd()) != 0 && errno != EINVAL) {
    throw Error(Code::kOutcomeUnknown, "{} is in place but may not survive a power cut: {}",
                path_.native(), Error::FromErrno("sync", folder.name()).cause());
  }
}

}  // namespace wharf
