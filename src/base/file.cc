#include "base/file.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <utility>

#include "base/cancel.h"
#include "base/error.h"
#include "base/units.h"

namespace wharf {

File::File(File&& other) noexcept
    : fd_(std::exchange(other.fd_, -1)), name_(std::move(other.name_)) {}

File::~File() {
  if (fd_ >= 0) close(fd_);
}

File File::Open(const std::string& path, int flags) {
  const int fd = open(path.c_str(), flags | O_CLOEXEC, 0666);
  if (fd < 0) {
    if (errno == EINTR) ThrowIfStopRequested();
    throw Error::FromErrno("open", path);
  }
  return {fd, path};
}

File File::Temporary() {
  const std::string folder = std::filesystem::temp_directory_path();
  std::string path = folder + "/wharf-XXXXXX";
  const int fd = mkostemp(path.data(), O_CLOEXEC);
  const std::string name = "a temporary file in " + folder;
  if (fd < 0) throw Error::FromErrno("create", name).Hint("set TMPDIR to a writable folder");
  unlink(path.c_str());
  return {fd, name};
}

File File::Inherited(int fd, std::string name) {
  const int copy = fcntl(fd, F_DUPFD_CLOEXEC, 3);
  if (copy < 0) throw Error::FromErrno("use", name);
  return {copy, std::move(name)};
}

uint64_t File::Size() const {
  struct stat status = {};
  if (fstat(fd_, &status) != 0) throw Error::FromErrno("examine", name_);
  return status.st_size;
}

size_t File::ReadAt(uint64_t offset, std::span<char> out) const {
  size_t done = 0;
  while (done < out.size()) {
    const ssize_t count =
        pread(fd_, out.data() + done, out.size() - done, static_cast<off_t>(offset + done));
    if (count == 0) break;
    if (count > 0) {
      done += count;
    } else if (errno != EINTR) {
      throw Error::FromErrno("read", name_);
    }
  }
  return done;
}

size_t File::ReadSome(std::span<char> out) const {
  while (true) {
    ThrowIfStopRequested();
    if (PollBriefly(fd_, POLLIN) == 0) continue;
    const ssize_t count = read(fd_, out.data(), out.size());
    if (count >= 0) return count;
    if (errno != EINTR && errno != EAGAIN) throw Error::FromErrno("read", name_);
  }
}

void File::Write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = write(fd_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR && errno != EAGAIN) throw Error::FromErrno("write", name_);
    if (count > 0) bytes.remove_prefix(count);
    if (bytes.empty()) break;
    ThrowIfStopRequested();
    PollBriefly(fd_, POLLOUT);
  }
}

void File::WriteAt(uint64_t offset, std::string_view bytes) const {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count =
        pwrite(fd_, bytes.data() + done, bytes.size() - done, static_cast<off_t>(offset + done));
    if (count < 0 && errno != EINTR) throw Error::FromErrno("write", name_);
    if (count > 0) done += count;
  }
}

void File::Discard(uint64_t offset, uint64_t size) const {
  fallocate(fd_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset),
            static_cast<off_t>(size));
}

void File::Sync() const {
  if (fsync(fd_) != 0) throw Error::FromErrno("sync", name_);
}

void File::StartWriteback() const { sync_file_range(fd_, 0, 0, SYNC_FILE_RANGE_WRITE); }

void File::WriteBehind(std::string_view bytes) {
  Write(bytes);
  unflushed_ += bytes.size();
  if (unflushed_ < 8 * kMiB) return;
  StartWriteback();
  unflushed_ = 0;
}

std::string ReadFile(const std::string& path) {
  const File file = File::Open(path, O_RDONLY);
  std::string content;
  std::array<char, 4096> block{};
  // Only a pipe is worth giving up on: a run that is stopping still reads its settings.
  const bool is_pipe = lseek(file.fd(), 0, SEEK_CUR) < 0;
  while (const size_t count = is_pipe ? file.ReadSome(block) : file.ReadAt(content.size(), block))
    content.append(block.data(), count);
  return content;
}

}  // namespace wharf
