#include "engine/pipeline.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <numeric>
#include <stdexcept>
#include <thread>

namespace wharf {
namespace {

constexpr uint64_t kBatches = 300;
constexpr uint64_t kPerSplit = 5;

enum class Stage : uint8_t { kNone, kOpen, kRead, kWork, kDeliver };

/// Makes one stage fail for every batch from one on.
struct Fault {
  Stage stage = Stage::kNone;
  uint64_t from = 0;

  void Pass(Stage reached, uint64_t batch) const {
    if (reached == stage && batch >= from) throw std::runtime_error(std::to_string(batch));
  }
};

/// Batches are numbered by their first line.
class NumberedSplit : public SourceSplit {
 public:
  NumberedSplit(uint64_t first, Fault fault)
      : next_(first), end_(first + kPerSplit), fault_(fault) {}

  std::optional<Batch> NextBatch() override {
    if (next_ == end_) return std::nullopt;
    fault_.Pass(Stage::kRead, next_);
    return Batch{.first_line = next_++};
  }

 private:
  uint64_t next_;
  uint64_t end_;
  Fault fault_;
};

class NumberedScan : public Scan {
 public:
  explicit NumberedScan(Fault fault) : fault_(fault) {}

  std::unique_ptr<SourceSplit> NextSplit() override {
    if (next_ == kBatches) return nullptr;
    fault_.Pass(Stage::kOpen, next_);
    return std::make_unique<NumberedSplit>(std::exchange(next_, next_ + kPerSplit), fault_);
  }

 private:
  uint64_t next_ = 0;
  Fault fault_;
};

struct Outcome {
  std::vector<uint64_t> delivered;
  std::string error;
  size_t most_waiting = 0;
};

/// Each delivery weighs one byte.
Outcome RunNumbered(size_t threads, size_t queue_bytes, Fault fault = {}) {
  Outcome outcome;
  std::atomic<size_t> waiting = 0;
  NumberedScan scan(fault);
  try {
    RunPipeline(scan, {.threads = threads, .queue_bytes = queue_bytes}, [&](const Batch& batch) {
      const uint64_t number = batch.first_line;
      if (number % 7 == 0) std::this_thread::sleep_for(std::chrono::microseconds(200));
      fault.Pass(Stage::kWork, number);
      ++waiting;
      return Delivery{1, [&, number] {
                        fault.Pass(Stage::kDeliver, number);
                        outcome.delivered.push_back(number);
                        outcome.most_waiting = std::max(outcome.most_waiting, waiting--);
                      }};
    });
  } catch (const std::runtime_error& error) {
    outcome.error = error.what();
  }
  return outcome;
}

std::vector<uint64_t> FirstNumbers(size_t count) {
  std::vector<uint64_t> numbers(count);
  std::ranges::iota(numbers, 0);
  return numbers;
}

TEST(Pipeline, DeliversInOrderWithinTheByteBound) {
  for (const size_t threads : {1, 2, 3, 8}) {
    for (const size_t queue_bytes : {1, 10}) {
      const Outcome outcome = RunNumbered(threads, queue_bytes);
      EXPECT_EQ(outcome.delivered, FirstNumbers(kBatches)) << threads;
      // Beside the queue: a batch in each thread, as many of the front split, the first of the
      // next split, and one in delivery.
      EXPECT_LE(outcome.most_waiting, queue_bytes + 2 * threads + 2) << threads;
    }
  }
}

TEST(Pipeline, ThrowsTheFirstErrorInSourceOrder) {
  for (const size_t threads : {1, 2, 8}) {
    for (const Stage stage : {Stage::kOpen, Stage::kRead, Stage::kWork, Stage::kDeliver}) {
      for (const uint64_t from : {0, 35}) {
        const Outcome outcome = RunNumbered(threads, 100, {stage, from});
        EXPECT_EQ(outcome.error, std::to_string(from));
        EXPECT_EQ(outcome.delivered, FirstNumbers(from));
      }
    }
  }
}

}  // namespace
}  // namespace wharf
