#include "connectors/storage/streams.h"

#include <fcntl.h>

#include <mutex>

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

class HeldBytes : public NewFile {
 public:
  explicit HeldBytes(File stream) : stream_(std::move(stream)) {}

  void Write(std::string_view bytes) override { held_.Write(bytes); }

  InputFile ReadBack() override {
    return {stream_.name(), [this] { return AsInput(File::Inherited(held_.fd(), held_.name())); }};
  }

  void Publish() override {
    Buffer block(256 * kKiB);
    try {
      uint64_t sent = 0;
      while (const size_t count = held_.ReadAt(sent, {block.data(), block.capacity()})) {
        sent += count;
        stream_.Write({block.data(), count});
      }
    } catch (const Error& error) {
      throw Error(Code::kOutcomeUnknown, "{}; it has only part of the rows", error.cause());
    }
  }

 private:
  File stream_;
  File held_ = File::Temporary();
};

class PassedBytes : public NewFile {
 public:
  explicit PassedBytes(File stream) : stream_(std::move(stream)) {}

  void Write(std::string_view bytes) override { stream_.Write(bytes); }
  InputFile ReadBack() override { throw Error(Code::kUsage, "a stream cannot be read back"); }
  void Publish() override {}

 private:
  File stream_;
};

}  // namespace

std::unique_ptr<NewFile> DirectStream(File stream) {
  return std::make_unique<PassedBytes>(std::move(stream));
}

std::shared_ptr<Input> AsInput(File file) { return std::make_shared<FileInput>(std::move(file)); }

std::unique_ptr<NewFile> HeldStream(File stream) {
  return std::make_unique<HeldBytes>(std::move(stream));
}

InputFile PipedFile(File pipe) {
  std::string name = pipe.name();
  return {std::move(name),
          [input = std::make_shared<PipeInput>(std::move(pipe))] { return input; }};
}

}  // namespace wharf
