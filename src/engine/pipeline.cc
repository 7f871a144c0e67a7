#include "engine/pipeline.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <list>
#include <map>
#include <mutex>
#include <thread>

#include "base/cancel.h"

namespace wharf {
namespace {

size_t UsableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

constexpr int kBatchBits = 17;
constexpr int kSplitShift = kBatchBits + kRowIdBits;

RowId FirstId(IdRange ids, RowId split, RowId batch, size_t rows) {
  if (split > (ids.last - ids.first) >> kSplitShift || batch >> kBatchBits != 0 ||
      rows >> kRowIdBits != 0) {
    throw Error(Code::kLimit, "the source has too many batches to number").Hint("raise --memory");
  }
  return ids.first + ((split << kBatchBits | batch) << kRowIdBits);
}

Delivery Failure(std::exception_ptr error) {
  return {0, [error = std::move(error)] { std::rethrow_exception(error); }};
}

/// A split is read by one thread at a time, but its batches are worked on by any. So one large
/// row group keeps every thread busy, and threads stay close to the front of the order.
class Pipeline {
 public:
  Pipeline(Scan& scan, const Resources& resources, const std::function<Delivery(Batch)>& work,
           IdRange ids)
      : scan_(scan), resources_(resources), work_(work), ids_(ids) {}

  void Run() {
    // Declared last to be stopped and joined first, whichever way this function ends.
    std::vector<std::jthread> workers;
    workers.reserve(resources_.threads);
    for (size_t i = 0; i < resources_.threads; ++i) {
      workers.emplace_back([this](const std::stop_token& stop) { Work(stop); });
    }
    while (std::optional<Delivery> next = NextDelivery()) next->deliver();
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  struct OpenSplit {
    std::unique_ptr<SourceSplit> split;  ///< Null once it has been read to its end.
    RowId number = 0;
    RowId batches = 0;
    bool being_read = false;
    /// In order; empty while a worker is at it.
    std::deque<std::optional<Delivery>> results;
  };

  bool HasRoom() const { return queued_bytes_ < resources_.queue_bytes; }

  OpenSplit* ReadableSplit() {
    for (OpenSplit& open : splits_) {
      // The front split may always go on, or a queue full of later ones would never drain.
      const bool is_awaited = &open == &splits_.front() && open.results.size() < resources_.threads;
      // A split's first batch can take long, as with one huge page, so the next one starts early.
      const bool is_next =
          splits_.size() > 1 && &open == &*std::next(splits_.begin()) && open.batches == 0;
      if (!is_awaited && !is_next && !HasRoom()) continue;
      if (open.split != nullptr && !open.being_read) return &open;
    }
    return nullptr;
  }

  bool CanOpenSplit() const {
    return !opening_ && !scan_ended_ && (HasRoom() || splits_.size() < 2);
  }

  void Work(const std::stop_token& stop) {
    StopThisThreadOn(stop);
    Lock lock(mutex_);
    while (work_available_.wait(lock, stop, [&] {
      return ReadableSplit() != nullptr || CanOpenSplit();
    }) && !stop.stop_requested()) {
      if (OpenSplit* open = ReadableSplit()) {
        WorkOnBatch(*open, lock);
      } else {
        OpenNextSplit(lock);
      }
      result_available_.notify_one();
    }
  }

  void OpenNextSplit(Lock& lock) {
    opening_ = true;
    lock.unlock();
    OpenSplit open = {.number = splits_opened_++};
    try {
      open.split = scan_.NextSplit();
    } catch (...) {
      open.results.emplace_back(Failure(std::current_exception()));
    }
    lock.lock();
    opening_ = false;
    scan_ended_ = open.split == nullptr;
    splits_.push_back(std::move(open));
    work_available_.notify_one();
  }

  void WorkOnBatch(OpenSplit& open, Lock& lock) {
    open.being_read = true;
    std::optional<Delivery>& result = open.results.emplace_back();
    const RowId number = open.batches++;
    lock.unlock();
    Delivery delivery = {0, [] {}};
    std::optional<Batch> batch;
    try {
      batch = open.split->NextBatch();
      if (batch) batch->first_id = FirstId(ids_, open.number, number, batch->rows);
    } catch (...) {
      batch.reset();
      delivery = Failure(std::current_exception());
    }

    lock.lock();
    open.being_read = false;
    if (batch) {
      work_available_.notify_one();
      lock.unlock();
      try {
        delivery = work_(std::move(*batch));
      } catch (...) {
        delivery = Failure(std::current_exception());
      }
      lock.lock();
    } else {
      open.split.reset();
    }
    queued_bytes_ += delivery.bytes;
    result = std::move(delivery);
  }

  std::optional<Delivery> NextDelivery() {
    Lock lock(mutex_);
    while (true) {
      ThrowIfStopRequested();
      if (splits_.empty() && scan_ended_) return std::nullopt;
      OpenSplit* front = splits_.empty() ? nullptr : &splits_.front();
      if (front != nullptr && front->results.empty() && front->split == nullptr) {
        splits_.pop_front();
        work_available_.notify_one();
      } else if (front != nullptr && !front->results.empty() && front->results.front()) {
        std::optional<Delivery> next = std::move(front->results.front());
        front->results.pop_front();
        queued_bytes_ -= next->bytes;  // NOLINT(bugprone-unchecked-optional-access): see above.
        work_available_.notify_one();
        return next;
      } else {
        result_available_.wait_for(lock, kCancelPollInterval);
      }
    }
  }

  Scan& scan_;
  const Resources& resources_;
  const std::function<Delivery(Batch)>& work_;
  IdRange ids_;

  std::mutex mutex_;
  std::condition_variable_any work_available_;
  std::condition_variable result_available_;
  std::list<OpenSplit> splits_;
  size_t queued_bytes_ = 0;
  RowId splits_opened_ = 0;  ///< Changed only by the thread that is opening one.
  bool opening_ = false;
  bool scan_ended_ = false;
};

}  // namespace

Resources Resources::For(const ExportRequest& request, size_t columns) {
  // A batch in the works takes several times its size. Past a megabyte it leaves the cache, and a
  // longer queue only delays the moment at which a slow target holds the readers back.
  constexpr size_t kBatchesPerThread = 16;
  constexpr size_t kSmallestBatch = 64 * kKiB;
  const size_t threads =
      std::clamp<size_t>(request.memory / (kBatchesPerThread * kSmallestBatch), 1,
                         request.threads != 0 ? request.threads : UsableCores());
  // But each column has costs of its own, which a few rows do not repay.
  const size_t wanted_bytes = std::max(kMiB, columns * 4 * kKiB);
  const size_t batch_bytes = std::min(wanted_bytes, request.memory / (kBatchesPerThread * threads));
  return {.threads = threads,
          .batch_bytes = batch_bytes,
          .queue_bytes = std::min(request.memory / 4, 8 * threads * batch_bytes),
          .sink_bytes = request.memory / 4};
}

void RunPipeline(Scan& scan, const Resources& resources, const std::function<Delivery(Batch)>& work,
                 IdRange ids) {
  Pipeline(scan, resources, work, ids).Run();
}

IdRange IdRange::OfShare(size_t share, size_t shares) {
  const RowId size = (INT64_MAX / static_cast<RowId>(shares)) >> kSplitShift << kSplitShift;
  const RowId first = size * static_cast<RowId>(share);
  return {first, first + size - 1};
}

void ForEachInParallel(size_t count, size_t threads, const std::function<void(size_t)>& work) {
  std::atomic<size_t> next = 0;
  std::mutex mutex;
  std::map<size_t, std::exception_ptr> failures;
  const auto drain = [&] {
    for (size_t number = next++; number < count; number = next++) {
      try {
        work(number);
      } catch (...) {
        next = count;
        const std::scoped_lock lock(mutex);
        failures[number] = std::current_exception();
      }
    }
  };
  std::vector<std::jthread> helpers;
  for (size_t i = 1; i < std::min(threads, count); ++i) helpers.emplace_back(drain);
  drain();
  helpers.clear();
  if (!failures.empty()) std::rethrow_exception(failures.begin()->second);
}

}  // namespace wharf
