#include "cluster/task_server.h"

#include <algorithm>

#include "base/cancel.h"
#include "base/error.h"
#include "base/pack.h"

namespace wharf::cluster {

using enum Frame::Kind;

TaskServer::TaskServer(const ClusterJob& job, Progress& progress, Listener listener,
                       std::string key)
    : job_(job),
      progress_(progress),
      listener_(std::move(listener)),
      key_(std::move(key)),
      tasks_(job.tasks),
      listening_(std::bind_front(&TaskServer::Listen, this)) {}

TaskServer::~TaskServer() {
  listening_ = {};
  Lock lock(mutex_);
  is_closing_ = true;
  for (const Attempt& attempt : attempts_) {
    if (attempt.task == nullptr || !attempt.task->messages) attempt.channel.HangUp();
  }
  changed_.notify_all();
  changed_.wait_for(lock, std::chrono::seconds(2),
                    [&] { return std::ranges::all_of(attempts_, &Attempt::has_ended); });
  for (const Attempt& attempt : attempts_) attempt.channel.Break();
  lock.unlock();
  for (Attempt& attempt : attempts_) attempt.thread = {};
}

bool TaskServer::Deliver(size_t task) {
  Lock lock(mutex_);
  const std::optional<std::vector<Extent>>& messages = tasks_[task].messages;
  changed_.wait_for(lock, kCancelPollInterval, [&] { return messages.has_value(); });
  if (!messages) return false;
  lock.unlock();
  for (const auto& [offset, size] : *messages) {
    std::string message(size, '\0');
    spool_.ReadAt(offset, message);
    spool_.Discard(offset, size);
    job_.receive(message);
  }
  return true;
}

bool TaskServer::HasHeardFromTask() {
  const Lock lock(mutex_);
  return has_heard_;
}

std::string TaskServer::LastFault() {
  const Lock lock(mutex_);
  return last_fault_;
}

void TaskServer::Listen(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    std::optional<File> socket = listener_.Accept();
    const Lock lock(mutex_);
    attempts_.remove_if([](const Attempt& attempt) { return attempt.has_ended; });
    if (!socket) continue;
    Attempt& attempt = attempts_.emplace_back(std::move(*socket), key_);
    attempt.thread = std::jthread([this, &attempt] { Serve(attempt); });
  }
}

void TaskServer::Serve(Attempt& attempt) {
  std::string fault;
  try {
    attempt.channel.Accept();
    size_t number = 0;
    Unpack(attempt.channel.Receive().bytes, number);
    if (Admit(attempt, tasks_.at(number))) {
      attempt.channel.Send(kAssignment, job_.assignment(number));
      Follow(attempt.channel, tasks_[number]);
    }
    attempt.channel.Send(kDismissal);
    attempt.channel.HangUp();
  } catch (const std::exception& error) {
    fault = error.what();
  }
  const Lock lock(mutex_);
  if (attempt.task != nullptr && !attempt.task->messages) last_fault_ = fault;
  attempt.task = nullptr;
  attempt.has_ended = true;
  changed_.notify_all();
}

bool TaskServer::Admit(Attempt& attempt, Task& task) {
  const auto is_running = [](const Attempt& other) {
    return other.task != nullptr && !other.task->messages;
  };
  // A second attempt may be there because the first hangs, so it does not wait for that.
  const auto has_room = [&] {
    return std::ranges::contains(attempts_, &task, &Attempt::task) ||
           std::cmp_less(std::ranges::count_if(attempts_, is_running), job_.most_at_once);
  };
  Lock lock(mutex_);
  has_heard_ = true;
  changed_.wait(lock, [&] { return is_closing_ || task.messages || has_room(); });
  if (is_closing_ || task.messages) return false;
  attempt.task = &task;
  return true;
}

void TaskServer::Follow(Channel& channel, Task& task) {
  std::vector<Extent> messages;
  for (Frame frame = channel.Receive(); frame.kind != kDone; frame = channel.Receive()) {
    if (frame.kind == kFault) throw Error(Code::kUnavailable, "{}", frame.bytes);
    frame.kind == kProgress ? Advance(task, frame.bytes) : messages.push_back(Keep(frame.bytes));
  }
  Finish(channel, task, std::move(messages));
}

void TaskServer::Advance(Task& task, std::string_view progress) {
  uint64_t rows = 0;
  uint64_t bytes = 0;
  Unpack(progress, rows, bytes);
  const Lock lock(mutex_);
  if (rows < task.rows || bytes < task.bytes) return;
  progress_.Advance(rows - std::exchange(task.rows, rows),
                    bytes - std::exchange(task.bytes, bytes));
}

TaskServer::Extent TaskServer::Keep(std::string_view message) {
  const Extent extent = {spool_size_.fetch_add(message.size()), message.size()};
  spool_.WriteAt(extent.offset, message);
  return extent;
}

void TaskServer::Finish(const Channel& winner, Task& task, std::vector<Extent> messages) {
  const Lock lock(mutex_);
  if (task.messages) return;
  task.messages = std::move(messages);
  for (const Attempt& other : attempts_) {
    if (other.task == &task && &other.channel != &winner) other.channel.HangUp();
  }
  changed_.notify_all();
}

}  // namespace wharf::cluster
