#include "connectors/files/local_input.h"

#include <fcntl.h>

#include <mutex>
#include <tuple>

#include "base/units.h"

namespace wharf {
namespace {

class FileInput : public Input {
 public:
  explicit FileInput(File file) : file_(std::move(file)) {}

  size_t ReadAt(uint64_t offset, std::span<char> out) override { return file_.ReadAt(offset, out); }
  uint64_t Size() override { return file_.Size(); }

 private:
  File file_;
};

class PipeInput : public Input {
 public:
  explicit PipeInput(File pipe) : pipe_(std::move(pipe)) {
    // A larger pipe lets the two programs take fewer turns.
    fcntl(pipe_.fd(), F_SETPIPE_SZ, kMiB);
  }

  size_t ReadAt(uint64_t offset, std::span<char> out) override {
    KeepUpTo(offset + out.size());
    return kept_.ReadAt(offset, out);
  }

  uint64_t Size() override { return KeepUpTo(UINT64_MAX); }

 private:
  uint64_t KeepUpTo(uint64_t end) {
    const std::scoped_lock lock(mutex_);
    while (size_ < end && !ended_) {
      const size_t count = pipe_.ReadSome({block_.data(), block_.capacity()});
      kept_.Write({block_.data(), count});
      size_ += count;
      ended_ = count == 0;
    }
    return size_;
  }

  File pipe_;
  File kept_ = File::Temporary();
  std::mutex mutex_;
  Buffer block_{256 * kKiB};
  uint64_t size_ = 0;
  bool ended_ = false;
};

auto Version(const struct stat& status) {
  return std::tuple(status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

}  // namespace

InputFile LocalFile(const std::string& path, const struct stat& listed) {
  return {path, [path, version = Version(listed)] {
            File file = File::Open(path, O_RDONLY);
            struct stat now = {};
            if (fstat(file.fd(), &now) != 0 || Version(now) != version) {
              throw Error(Code::kIo, "changed while it was being exported")
                  .At({path})
                  .Hint("run again once it is complete");
            }
            return std::make_shared<FileInput>(std::move(file));
          }};
}

InputFile PipedFile(File pipe) {
  std::string name = pipe.name();
  return {std::move(name),
          [input = std::make_shared<PipeInput>(std::move(pipe))] { return input; }};
}

}  // namespace wharf
