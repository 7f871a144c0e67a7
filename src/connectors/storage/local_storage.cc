#include "connectors/storage/local_storage.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <set>

#include "base/fence.h"
#include "base/staged_file.h"
#include "base/units.h"
#include "connectors/storage/streams.h"

namespace wharf {
namespace {

namespace fs = std::filesystem;

const char* OrHere(const std::string& path) { return path.empty() ? "." : path.c_str(); }

bool IsAbsence(int number) {
  return number == ENOENT || number == ENOTDIR || number == ENAMETOOLONG;
}

Entry EntryOf(const struct stat& status) {
  return {.type = S_ISREG(status.st_mode)   ? Entry::Type::kFile
                  : S_ISDIR(status.st_mode) ? Entry::Type::kFolder
                                            : Entry::Type::kStream,
          .size = static_cast<uint64_t>(status.st_size),
          .modified = std::chrono::seconds(status.st_mtim.tv_sec) +
                      std::chrono::nanoseconds(status.st_mtim.tv_nsec),
          .identity = {status.st_dev, status.st_ino}};
}

/// `name` is within the open folder `parent`, whose path is `folder`.
Entry Examine(int parent, const std::string& folder, const char* name) {
  struct stat status = {};
  bool found = fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) == 0;
  const bool is_link = found && S_ISLNK(status.st_mode);
  if (is_link) found = fstatat(parent, name, &status, 0) == 0;
  if (!found && !is_link && !IsAbsence(errno)) throw Error::FromErrno("read", folder + name);
  Entry entry = found ? EntryOf(status) : Entry();
  entry.is_link = is_link;
  return entry;
}

void MakeFolders(const std::string& folder) {
  RequireInsideFence(folder);
  std::error_code error;
  fs::create_directories(OrHere(folder), error);
  if (error) throw Error(Code::kIo, "cannot create {}: {}", folder, error.message());
}

class RenamedFile : public NewFile {
 public:
  RenamedFile(const std::string& path, bool replace) : file_(path), replace_(replace) {}

  void Write(std::string_view bytes) override { file_.Write(bytes); }
  InputFile ReadBack() override {
    return {file_.aside(), [this] { return AsInput(File::Open(file_.aside(), O_RDONLY)); }};
  }
  void Publish() override { file_.Publish(replace_); }

 private:
  StagedFile file_;
  bool replace_;
};

class PlainFile : public ScratchFile {
 public:
  explicit PlainFile(const std::string& path)
      : file_(File::Open(path, O_WRONLY | O_CREAT | O_EXCL)) {}

  void Write(std::string_view bytes) override { file_.WriteBehind(bytes); }
  void Close() override {}

 private:
  File file_;
};

/// The kernel releases the lock on the file when its process dies.
class LockedFile : public Claim {
 public:
  explicit LockedFile(const std::string& path) : file_(CreateLocked(path)) {}
  ~LockedFile() override { unlink(file_.name().c_str()); }

  void Confirm() const override {}

  bool Stands(const std::string& other, std::chrono::seconds /*lease*/) const override {
    const File file(open(other.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW), other);
    if (file.fd() < 0) return errno != ENOENT;
    if (flock(file.fd(), LOCK_SH | LOCK_NB) != 0) return true;
    unlink(other.c_str());
    return false;
  }

 private:
  static File CreateLocked(const std::string& path) {
    // Another run may remove the folder as empty, or the file as abandoned before it is locked.
    while (true) {
      MakeFolders(FolderOf(path));
      File file(open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666), path);
      if (file.fd() < 0 && errno == ENOENT && !fs::exists(OrHere(FolderOf(path)))) continue;
      if (file.fd() < 0) throw Error::FromErrno("write in", FolderOf(path));
      flock(file.fd(), LOCK_EX);
      if (fs::exists(path)) return file;
    }
  }

  File file_;
};

class FileSystem : public Storage {
 public:
  std::string Resolve(const std::string& path) const override {
    std::string resolved = fs::weakly_canonical(fs::absolute(OrHere(path)));
    if (resolved.ends_with('/')) resolved.pop_back();
    return resolved;
  }

  size_t Concurrency(size_t threads) const override { return threads; }

  Entry Stat(const std::string& path) override { return Examine(AT_FDCWD, "", OrHere(path)); }

  std::vector<Entry> List(const std::string& folder) override {
    RequireInsideFence(folder);
    const std::unique_ptr<DIR, int (*)(DIR*)> stream(opendir(OrHere(folder)), closedir);
    if (stream == nullptr && IsAbsence(errno)) return {};
    if (stream == nullptr) throw Error::FromErrno("list", folder);
    std::vector<Entry> entries;
    while (true) {
      errno = 0;
      // NOLINTNEXTLINE(concurrency-mt-unsafe): the stream is this thread's own.
      const dirent* found = readdir(stream.get());
      if (found == nullptr && errno != 0) throw Error::FromErrno("list", folder);
      if (found == nullptr) return entries;
      const std::string_view name = found->d_name;
      if (name == "." || name == "..") continue;
      Entry entry = Examine(dirfd(stream.get()), folder, found->d_name);
      entry.name = name;
      if (entry.Exists() || entry.is_link) entries.push_back(std::move(entry));
    }
  }

  InputFile Open(const std::string& path, const Entry& listed) override {
    RequireInsideFence(path);
    const auto version = [](const Entry& entry) {
      return std::tuple(entry.identity, entry.size, entry.modified);
    };
    return {path, [path, version, expected = version(listed)] {
              File file = File::Open(path, O_RDONLY);
              struct stat now = {};
              if (fstat(file.fd(), &now) != 0 || version(EntryOf(now)) != expected)
                throw ChangedWhileRead(path);
              return AsInput(std::move(file));
            }};
  }

  std::unique_ptr<NewFile> Create(const std::string& path, NewFileOptions options) override {
    RequireInsideFence(path);
    return std::make_unique<RenamedFile>(path, options.replace);
  }
  std::unique_ptr<ScratchFile> CreateScratch(const std::string& path) override {
    return std::make_unique<PlainFile>(path);
  }
  std::unique_ptr<Claim> MakeClaim(const std::string& path,
                                   std::chrono::seconds /*lease*/) override {
    return std::make_unique<LockedFile>(path);
  }

  void PrepareFolder(const std::string& folder) override {
    MakeFolders(folder);
    if (access(OrHere(folder), W_OK | X_OK) != 0) throw Error::FromErrno("write in", folder);
  }

  bool Move(const std::string& from, const std::string& to) override {
    RequireInsideFence(to);
    if (std::rename(from.c_str(), to.c_str()) == 0) return true;
    const bool crosses_devices = errno == EXDEV;
    const Error failure = Error::FromErrno("publish", to);
    if (!Stat(from).Exists()) return false;
    if (!crosses_devices) throw Error(failure);
    const File original = File::Open(from, O_RDONLY);
    StagedFile copy(to);
    Buffer block(kMiB);
    for (uint64_t at = 0;;) {
      const size_t count = original.ReadAt(at, {block.data(), kMiB});
      if (count == 0) break;
      copy.Write({block.data(), count});
      at += count;
    }
    copy.Publish(true);
    Remove(from);
    return true;
  }

  void Remove(const std::string& path) override {
    RequireInsideFence(FolderOf(path));
    if (unlink(path.c_str()) != 0 && errno != ENOENT) throw Error::FromErrno("remove", path);
  }
  void RemoveTree(const std::string& folder) override {
    std::error_code left_for_the_next_run;
    fs::remove_all(folder, left_for_the_next_run);
  }
  void RemoveIfEmpty(const std::string& folder) override { rmdir(folder.c_str()); }

  void Sync(std::span<const std::string> paths) override {
    // Each fsync waits for the journal, so past this many one sync of the file system is quicker.
    constexpr size_t kMostApart = 64;
    std::set<uint64_t> devices;
    for (const std::string& path : paths) {
      if (paths.size() > kMostApart && !devices.insert(Stat(path).identity.first).second) continue;
      // A folder may have gone as empty, or may not be ours to list.
      const File file(open(OrHere(path), O_RDONLY | O_CLOEXEC), path);
      if (file.fd() < 0 && path == AsFolder(path)) continue;
      if ((paths.size() > kMostApart ? syncfs : fsync)(file.fd()) != 0 && errno != EINVAL)
        throw Error::FromErrno("sync", path);
    }
  }
};

}  // namespace

std::shared_ptr<Storage> LocalStorage() { return std::make_shared<FileSystem>(); }

}  // namespace wharf
