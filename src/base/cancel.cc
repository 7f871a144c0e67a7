#include "base/cancel.h"

#include <poll.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "base/error.h"

namespace wharf {
namespace {

using Clock = std::chrono::steady_clock;

std::atomic<bool> stop_requested;
std::atomic<Clock::time_point> deadline = Clock::time_point::max();
thread_local std::stop_token thread_stop;

}  // namespace

void StopOnSignals() {
  struct sigaction action = {};
  action.sa_handler = [](int) { stop_requested = true; };
  for (const int number : {SIGINT, SIGTERM}) sigaction(number, &action, nullptr);
  // Under nohup a hang-up stays ignored.
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) sigaction(SIGHUP, &action, nullptr);
  // A closed pipe or a file size limit is then an error of the write, and is reported as one.
  for (const int number : {SIGPIPE, SIGXFSZ}) std::signal(number, SIG_IGN);
}

void RequestStop() { stop_requested = true; }

void StopThisThreadOn(std::stop_token token) { thread_stop = std::move(token); }

void StopAfter(std::chrono::milliseconds duration) { deadline = Clock::now() + duration; }

bool StopRequested() {
  return stop_requested || thread_stop.stop_requested() || Clock::now() >= deadline.load();
}

void ThrowIfStopRequested() {
  if (!StopRequested()) return;
  if (Clock::now() >= deadline.load())
    throw Error(Code::kTimeout, "the run took longer than --timeout allows");
  throw Error(Code::kCancelled, "interrupted");
}

void Pause(Clock::duration time) {
  for (const auto end = Clock::now() + time; Clock::now() < end;) {
    ThrowIfStopRequested();
    std::this_thread::sleep_for(std::min<Clock::duration>(kCancelPollInterval, end - Clock::now()));
  }
}

int PollBriefly(int fd, int events) {
  pollfd watched = {.fd = fd, .events = static_cast<int16_t>(events)};
  return poll(&watched, 1, kCancelPollInterval.count()) > 0 ? watched.revents : 0;
}

}  // namespace wharf
