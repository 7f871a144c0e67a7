#include "connectors/sql/lanes.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "base/cancel.h"

namespace wharf {
namespace {

/// A lane can read a whole piece ahead while another is being taken.
constexpr size_t kBlocksAhead = 6;

class BlockSplit : public SourceSplit {
 public:
  BlockSplit(Block block, Batch batch) : block_(std::move(block)), batch_(std::move(batch)) {}

  std::optional<Batch> NextBatch() override {
    if (!block_.decode) return std::nullopt;
    batch_.columns = std::exchange(block_.decode, nullptr)();
    return std::move(batch_);
  }

 private:
  Block block_;
  Batch batch_;
};

class LaneScan : public Scan {
 public:
  LaneScan(std::string name, size_t lanes, size_t pieces, PieceReader read)
      : name_(std::move(name)), pieces_(pieces), read_(std::move(read)), queues_(lanes) {
    for (size_t lane = 0; lane < lanes; ++lane)
      threads_.emplace_back([this, lane](const std::stop_token& stop) { Run(lane, stop); });
  }

  std::unique_ptr<SourceSplit> NextSplit() override {
    for (; piece_ < pieces_; ++piece_) {
      Item item = Take(queues_[piece_ % queues_.size()]);
      if (item.failure) std::rethrow_exception(item.failure);
      if (!item.block.decode) continue;
      Batch batch = {.rows = item.block.rows,
                     .source_bytes = item.block.bytes,
                     .source = name_,
                     .is_text = false,
                     .first_line = std::exchange(next_row_, next_row_ + item.block.rows)};
      return std::make_unique<BlockSplit>(std::move(item.block), std::move(batch));
    }
    return nullptr;
  }

 private:
  /// A block, a failure, or with neither the end of a piece.
  struct Item {
    Block block;
    std::exception_ptr failure;
  };
  using Queue = std::deque<Item>;

  void Run(size_t lane, const std::stop_token& stop) {
    StopThisThreadOn(stop);
    Queue& queue = queues_[lane];
    const BlockSink send = [&](Block block) {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, stop, [&] { return queue.size() < kBlocksAhead; });
      lock.unlock();
      ThrowIfStopRequested();
      Put(queue, {std::move(block)});
    };
    try {
      for (size_t piece = lane; piece < pieces_; piece += queues_.size()) {
        read_(lane, piece, send);
        send({});
      }
    } catch (...) {
      Put(queue, {.failure = std::current_exception()});
    }
  }

  void Put(Queue& queue, Item item) {
    const std::scoped_lock lock(mutex_);
    queue.push_back(std::move(item));
    changed_.notify_all();
  }

  Item Take(Queue& queue) {
    std::unique_lock lock(mutex_);
    while (!changed_.wait_for(lock, kCancelPollInterval, [&] { return !queue.empty(); }))
      ThrowIfStopRequested();
    Item item = std::move(queue.front());
    queue.pop_front();
    changed_.notify_all();
    return item;
  }

  std::string name_;
  size_t pieces_;
  PieceReader read_;
  size_t piece_ = 0;
  uint64_t next_row_ = 1;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<Queue> queues_;
  std::vector<std::jthread> threads_;  ///< Last, to be stopped first.
};

}  // namespace

std::unique_ptr<Scan> ScanInLanes(std::string name, size_t lanes, size_t pieces, PieceReader read) {
  return std::make_unique<LaneScan>(std::move(name), lanes, pieces, std::move(read));
}

}  // namespace wharf
