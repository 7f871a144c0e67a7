#include "connectors/postgres/parallel_copy.h"

#include <condition_variable>
#include <deque>
#include <list>
#include <mutex>
#include <thread>

#include "base/cancel.h"
#include "connectors/postgres/stage_table.h"

namespace wharf::postgres {
namespace {

class ParallelCopy : public BulkWriter {
 public:
  ParallelCopy(const Address& address, size_t count, const std::string& create,
               const CopyPlan& plan)
      : plan_(plan) {
    for (size_t i = 0; i < count; ++i) connections_.emplace_back(address);
    // A server may allow fewer.
    connections_.remove_if([](Connection& connection) {
      try {
        connection.Run("SELECT");
        return false;
      } catch (const Error&) {
        return true;
      }
    });
    ThrowIfStopRequested();
    if (connections_.empty())
      throw MethodUnavailable(Code::kIo, "the server takes no more connections");
    // These commits need not wait for the disk: the one that publishes the stage covers them.
    connections_.front().Run("SET LOCAL synchronous_commit = off; " + create);
    for (Connection& connection : connections_) {
      lanes_.emplace_back(
          [this, &connection](const std::stop_token& stop) { RunLane(connection, stop); });
    }
  }

  std::unique_ptr<Part> Encode(std::span<const Column> columns) const override {
    return plan_.Encode(columns);
  }

  void Write(const std::shared_ptr<const Part>& part, size_t begin, size_t end) override {
    std::unique_lock lock(mutex_);
    Await(lock, [&] { return queue_.size() < lanes_.size(); });
    queue_.push_back({part, begin, end});
    work_available_.notify_one();
  }

  uint64_t Flush() override {
    std::unique_lock lock(mutex_);
    closed_ = true;
    work_available_.notify_all();
    Await(lock, [&] { return lanes_done_ == lanes_.size(); });
    // A snapshot from before now would see the published table empty or half full. Waiting longer
    // than the load took would cost more than doing it again on one connection.
    if (!AwaitOpenSnapshots(connections_.front(), std::chrono::steady_clock::now() - started_)) {
      throw MethodUnavailable(Code::kDatabase, "another session holds an older snapshot");
    }
    return stored_;
  }

 private:
  struct Rows {
    std::shared_ptr<const Part> part;
    size_t begin;
    size_t end;
  };

  template <typename Condition>
  void Await(std::unique_lock<std::mutex>& lock, Condition condition) {
    while (!progress_made_.wait_for(lock, kCancelPollInterval,
                                    [&] { return failure_ != nullptr || condition(); }))
      ThrowIfStopRequested();
    if (failure_ != nullptr) std::rethrow_exception(failure_);
  }

  std::optional<Rows> Take(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    work_available_.wait(lock, stop, [&] { return closed_ || !queue_.empty(); });
    ThrowIfStopRequested();
    if (queue_.empty()) return std::nullopt;
    Rows rows = std::move(queue_.front());
    queue_.pop_front();
    progress_made_.notify_one();
    return rows;
  }

  void RunLane(Connection& connection, const std::stop_token& stop) {
    StopThisThreadOn(stop);
    uint64_t stored = 0;
    std::exception_ptr failure;
    try {
      connection.Run(
          "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL synchronous_commit = off; SET LOCAL "
          "idle_in_transaction_session_timeout = 0");
      CopyWriter writer(connection, plan_);
      while (const std::optional<Rows> rows = Take(stop))
        writer.Write(rows->part, rows->begin, rows->end);
      stored = writer.Flush();
      connection.Run("COMMIT");
    } catch (const RowRefused& refused) {
      // Its number counts the rows of this connection only.
      failure = std::make_exception_ptr(RowRefused(refused.refusal(), std::nullopt));
    } catch (...) {
      failure = std::current_exception();
    }
    const std::scoped_lock lock(mutex_);
    stored_ += stored;
    if (failure_ == nullptr) failure_ = failure;
    ++lanes_done_;
    progress_made_.notify_one();
  }

  const CopyPlan& plan_;
  const std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  std::list<Connection> connections_;

  std::mutex mutex_;
  std::condition_variable_any work_available_;
  std::condition_variable progress_made_;
  std::deque<Rows> queue_;
  bool closed_ = false;
  size_t lanes_done_ = 0;
  uint64_t stored_ = 0;
  std::exception_ptr failure_;

  std::vector<std::jthread> lanes_;  ///< Last, to be stopped first.
};

}  // namespace

std::unique_ptr<BulkWriter> OpenParallelCopy(const Address& address, size_t connections,
                                             const std::string& create, const CopyPlan& plan) {
  return std::make_unique<ParallelCopy>(address, connections, create, plan);
}

}  // namespace wharf::postgres
