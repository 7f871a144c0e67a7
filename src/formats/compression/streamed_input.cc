#include "formats/compression/streamed_input.h"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "base/cancel.h"
#include "base/units.h"

namespace wharf {
namespace {

constexpr size_t kFirstChunkBytes = 16 * kKiB;
constexpr size_t kChunkBytes = 256 * kKiB;
constexpr size_t kChunksAhead = 12;
/// A reader that takes only a sample stops before this, and is spared the thread.
constexpr uint64_t kThreadAfterBytes = 2 * kMiB;

struct Chunk {
  uint64_t offset = 0;
  Buffer bytes;
  bool is_last = false;
  std::exception_ptr failure;

  uint64_t end() const { return offset + bytes.size(); }
};

/// The chunks of one pass, in order.
class ChunkStream {
 public:
  ChunkStream(std::unique_ptr<Decoder> decoder, const UnpackWatcher& watch)
      : decoder_(std::move(decoder)), watch_(watch) {}

  /// Not to be called after the last chunk or a failure.
  Chunk Next() {
    if (!thread_.joinable()) {
      if (unpacked_ < kThreadAfterBytes) return Decode();
      thread_ = std::jthread([this](const std::stop_token& stop) { RunAhead(stop); });
    }
    std::unique_lock lock(mutex_);
    while (!changed_.wait_for(lock, kCancelPollInterval, [&] { return !ready_.empty(); }))
      ThrowIfStopRequested();
    Chunk chunk = std::move(ready_.front());
    ready_.pop_front();
    changed_.notify_all();
    return chunk;
  }

 private:
  Chunk Decode() {
    Chunk chunk = {.offset = unpacked_};
    try {
      ThrowIfStopRequested();
      const size_t wanted = std::clamp<size_t>(unpacked_, kFirstChunkBytes, kChunkBytes);
      const size_t count = decoder_->Read({chunk.bytes.Room(wanted), wanted});
      unpacked_ += count;
      watch_(decoder_->PackedBytes(), unpacked_);
      chunk.bytes.Resize(count);
      chunk.is_last = count < wanted;
    } catch (...) {
      chunk.failure = std::current_exception();
    }
    return chunk;
  }

  void RunAhead(const std::stop_token& stop) {
    StopThisThreadOn(stop);
    for (bool more = true; more;) {
      Chunk chunk = Decode();
      more = !chunk.is_last && chunk.failure == nullptr;
      std::unique_lock lock(mutex_);
      if (!changed_.wait(lock, stop, [&] { return ready_.size() < kChunksAhead; })) return;
      ready_.push_back(std::move(chunk));
      changed_.notify_all();
    }
  }

  std::unique_ptr<Decoder> decoder_;
  const UnpackWatcher& watch_;
  uint64_t unpacked_ = 0;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Chunk> ready_;
  std::jthread thread_;  ///< Last, to be joined first.
};

class Streamed : public Input {
 public:
  Streamed(std::function<std::unique_ptr<Decoder>()> open, UnpackWatcher watch)
      : open_(std::move(open)), watch_(std::move(watch)) {}

  size_t ReadAt(uint64_t offset, std::span<char> out) override {
    const std::scoped_lock lock(mutex_);
    size_t count = 0;
    while (count < out.size()) {
      const Chunk& chunk = ChunkAt(offset + count);
      if (offset + count >= chunk.end()) break;
      count += chunk.bytes.view().copy(out.data() + count, out.size() - count,
                                       offset + count - chunk.offset);
    }
    return count;
  }

  uint64_t Size() override {
    const std::scoped_lock lock(mutex_);
    if (!size_) size_ = ChunkAt(UINT64_MAX).end();
    return *size_;
  }

 private:
  /// The last one, if `offset` lies past the end.
  const Chunk& ChunkAt(uint64_t offset) {
    if (chunks_ == nullptr || offset < previous_.offset) {
      chunks_ = std::make_unique<ChunkStream>(open_(), watch_);
      previous_ = {};
      current_ = {};
    }
    while (offset >= current_.end() && !current_.is_last) {
      if (current_.failure != nullptr) std::rethrow_exception(current_.failure);
      previous_ = std::exchange(current_, chunks_->Next());
    }
    return offset < current_.offset ? previous_ : current_;
  }

  std::function<std::unique_ptr<Decoder>()> open_;
  UnpackWatcher watch_;
  std::mutex mutex_;
  std::unique_ptr<ChunkStream> chunks_;
  Chunk previous_;
  Chunk current_;
  std::optional<uint64_t> size_;
};

}  // namespace

std::shared_ptr<Input> StreamedInput(std::function<std::unique_ptr<Decoder>()> open,
                                     UnpackWatcher watch) {
  return std::make_shared<Streamed>(std::move(open), std::move(watch));
}

}  // namespace wharf
