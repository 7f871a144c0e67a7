#include "formats/arrow/arrow_io.h"

#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <arrow/memory_pool.h>
#include <arrow/result.h>

#include <algorithm>

#include "base/units.h"
#include "formats/arrow/arrow_status.h"

namespace wharf {
namespace {

/// Up to this size a file is fetched in one piece.
constexpr size_t kSmallFile = 256 * kKiB;

template <typename Action>
auto AsResult(Action action) -> arrow::Result<decltype(action())> {
  try {
    return action();
  } catch (const std::exception& error) {
    return arrow::Status::IOError(error.what()).WithDetail(std::make_shared<CarriedException>());
  }
}

class ArrowFile : public arrow::io::RandomAccessFile {
 public:
  explicit ArrowFile(std::shared_ptr<Input> input)
      : input_(std::move(input)), size_(static_cast<int64_t>(input_->Size())) {}

  using RandomAccessFile::ReadAt;

  arrow::Result<int64_t> ReadAt(int64_t position, int64_t count, bool allow_short_read,
                                void* out) override {
    ARROW_ASSIGN_OR_RAISE(const size_t read, AsResult([&] {
                            return input_->ReadAt(
                                position, {static_cast<char*>(out), static_cast<size_t>(count)});
                          }));
    if (std::cmp_less(read, count) && !allow_short_read)
      return arrow::Status::IOError("the file ends too early");
    return static_cast<int64_t>(read);
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> ReadAt(int64_t position, int64_t count,
                                                       bool allow_short_read) override {
    // A damaged file must not decide how much is allocated.
    const int64_t available = std::clamp<int64_t>(size_ - position, 0, std::max<int64_t>(count, 0));
    if (available < count && !allow_short_read)
      return arrow::Status::IOError("the file ends too early");
    ARROW_ASSIGN_OR_RAISE(std::shared_ptr<arrow::Buffer> buffer,
                          arrow::AllocateBuffer(available, arrow::system_memory_pool()));
    ARROW_RETURN_NOT_OK(ReadAt(position, available, false, buffer->mutable_data()));
    return buffer;
  }

  arrow::Result<int64_t> Read(int64_t count, void* out) override {
    ARROW_ASSIGN_OR_RAISE(const int64_t read, ReadAt(position_, count, true, out));
    position_ += read;
    return read;
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(int64_t count) override {
    ARROW_ASSIGN_OR_RAISE(auto buffer, ReadAt(position_, count, true));
    position_ += buffer->size();
    return buffer;
  }

  arrow::Result<int64_t> GetSize() override { return size_; }
  arrow::Result<int64_t> Tell() const override { return position_; }
  arrow::Status Seek(int64_t position) override {
    position_ = position;
    return arrow::Status::OK();
  }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  std::shared_ptr<Input> input_;
  int64_t size_;
  int64_t position_ = 0;
};

class ArrowStream : public arrow::io::OutputStream {
 public:
  explicit ArrowStream(Output output) : output_(std::move(output)) {}

  arrow::Status Write(const void* data, int64_t count) override {
    return AsResult([&] {
             output_({static_cast<const char*>(data), static_cast<size_t>(count)});
             return position_ += count;
           })
        .status();
  }

  arrow::Result<int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  Output output_;
  int64_t position_ = 0;
};

}  // namespace

std::shared_ptr<arrow::io::RandomAccessFile> AsArrowFile(std::shared_ptr<Input> input) {
  auto file = std::make_shared<ArrowFile>(std::move(input));
  const int64_t size = Unwrap(file->GetSize());
  if (std::cmp_greater(size, kSmallFile)) return file;
  return std::make_shared<arrow::io::BufferReader>(Unwrap(file->ReadAt(0, size, false)));
}

std::shared_ptr<arrow::io::OutputStream> AsArrowStream(Output output) {
  return std::make_shared<ArrowStream>(std::move(output));
}

}  // namespace wharf
