#include "connectors/mysql/sorted_writer.h"

#include <deque>
#include <future>

#include "base/cancel.h"
#include "base/line_sorter.h"
#include "base/units.h"

namespace wharf::mysql {
namespace {

constexpr size_t kChunkBytes = 8 * kMiB;

struct KeyedPart : Part {
  std::unique_ptr<BytesPart> lines;
  std::vector<int64_t> keys;

  KeyedPart(std::unique_ptr<BytesPart> part, std::span<const int64_t> row_keys)
      : Part(part->rows(), part->bytes() + row_keys.size_bytes()),
        lines(std::move(part)),
        keys(row_keys.begin(), row_keys.end()) {}
};

/// A connection that stores one chunk at a time, on a thread of its own.
class Lane {
 public:
  Lane(const Address& address, std::chrono::milliseconds lock_timeout, const SortedLoad& load)
      : connection_(address, lock_timeout), writer_(connection_, load.format, load.refusals, 0) {}

  void Send(std::string lines, uint64_t rows) {
    Wait();
    sending_ = std::async(std::launch::async,
                          [this, lines = std::move(lines), rows] { Store(lines, rows); });
  }

  void Wait() {
    if (sending_.valid()) sending_.get();
  }

 private:
  void Store(std::string_view lines, uint64_t rows) {
    try {
      writer_.Send(std::span(&lines, 1), rows);
      connection_.Run("COMMIT");
    } catch (const Error& error) {
      if (connection_.is_lost()) throw;
      // Another lane may be waiting for these rows.
      connection_.Run("ROLLBACK");
      // Only lanes use the table, so a lock fault is between two of them.
      if (error.code() == Code::kUnavailable)
        throw MethodUnavailable(Code::kUnavailable, "{}", error.cause());
      throw;
    }
  }

  Connection connection_;
  RowWriter writer_;
  std::future<void> sending_;
};

class SortedWriter : public BulkWriter {
 public:
  SortedWriter(const Address& address, std::chrono::milliseconds lock_timeout, SortedLoad load)
      : load_(std::move(load)), sorter_(load_.buffer_bytes / 2) {
    try {
      while (lanes_.size() < load_.connections) lanes_.emplace_back(address, lock_timeout, load_);
    } catch (const Error& error) {
      ThrowIfStopRequested();
      if (lanes_.empty()) throw MethodUnavailable(error.code(), "{}", error.cause());
    }
  }

  std::unique_ptr<Part> Encode(std::span<const Column> columns) const override {
    const Column& key = columns[load_.key_column];
    return std::make_unique<KeyedPart>(load_.format.Encode(columns),
                                       std::span(key.Values<int64_t>(), key.size));
  }

  void Write(const std::shared_ptr<const Part>& part, size_t begin, size_t end) override {
    const auto& keyed = static_cast<const KeyedPart&>(*part);
    for (size_t row = begin; row < end; ++row)
      sorter_.Add(keyed.keys[row], keyed.lines->Rows(row, row + 1));
    rows_ += end - begin;
    bytes_ += keyed.lines->Rows(begin, end).size();
  }

  uint64_t Flush() override {
    // Every lane gets as many chunks, so that they end together.
    const size_t most_at_once = std::min(kChunkBytes * lanes_.size(), load_.buffer_bytes / 4);
    const size_t chunk_bytes = bytes_ / (bytes_ / most_at_once + 1) / lanes_.size();
    std::string chunk;
    uint64_t rows = 0;
    size_t turn = 0;
    const auto send = [&] {
      lanes_[turn++ % lanes_.size()].Send(std::exchange(chunk, {}), std::exchange(rows, 0));
    };
    sorter_.Drain([&](std::string_view line) {
      chunk += line;
      ++rows;
      if (chunk.size() >= chunk_bytes) send();
    });
    if (rows > 0) send();
    for (Lane& lane : lanes_) lane.Wait();
    return rows_;
  }

 private:
  SortedLoad load_;
  LineSorter sorter_;
  std::deque<Lane> lanes_;
  uint64_t rows_ = 0;
  size_t bytes_ = 0;
};

}  // namespace

std::unique_ptr<BulkWriter> OpenSortedWriter(const Address& address,
                                             std::chrono::milliseconds lock_timeout,
                                             SortedLoad load) {
  return std::make_unique<SortedWriter>(address, lock_timeout, std::move(load));
}

}  // namespace wharf::mysql
