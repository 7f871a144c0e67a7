#include "jobs/dispatcher.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/file.h>

#include <thread>

#include "base/settings.h"
#include "jobs/runs.h"

namespace wharf {

using namespace std::chrono_literals;

namespace {

/// All that an object reads, at any remove.
constexpr const char* kUpstream =
    "WITH RECURSIVE upstream(id) AS (SELECT input FROM uses WHERE object = ? UNION SELECT input "
    "FROM uses JOIN upstream ON object = id) ";

}  // namespace

Dispatcher::Dispatcher(std::string host)
    : host_(host.empty() ? Json() : Json(std::move(host))),
      most_runs_(static_cast<int64_t>(
          CountSetting("server.max-runs", std::max(4U, std::thread::hardware_concurrency()), 1))),
      alarm_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "an event") {}

bool Dispatcher::Step(std::span<const int64_t> to_come) {
  const bool has_ended = workers_.remove_if([](SelfProcess& worker) {
    pollfd output = {.fd = worker.output().fd()};
    return poll(&output, 1, 0) > 0 && worker.process().HasEnded(1s);
  }) > 0;
  SettleDeadRuns(catalog_);
  int64_t room =
      most_runs_ -
      catalog_.Number("SELECT count(*) FROM runs WHERE status = 'running' AND host IS ?", {host_});
  if (room <= 0) return has_ended;
  for (const Json& run :
       catalog_.Rows("SELECT id, object, origin FROM runs r WHERE status = 'queued' AND host IS ? "
                     "AND not_before <= ? AND NOT EXISTS (SELECT 1 FROM runs WHERE object = "
                     "r.object AND status = 'running') "
                     "AND NOT EXISTS (SELECT 1 FROM runs WHERE object = r.object AND status = "
                     "'queued' AND id < r.id) ORDER BY id LIMIT 200",
                     {host_, NowMillis()})) {
    if (AwaitsInput(run) || Reads(run["object"], to_come)) continue;
    Start(run);
    if (--room == 0) break;
  }
  return has_ended;
}

/// Where one run triggers another by two ways, that one waits for both, and so runs once.
bool Dispatcher::AwaitsInput(const Json& run) {
  return !run["origin"].is_null() &&
         catalog_.Number(std::string(kUpstream) +
                             "SELECT count(*) FROM runs WHERE origin = ? AND status IN ('queued', "
                             "'running') AND object IN upstream",
                         {run["object"], run["origin"]}) > 0;
}

bool Dispatcher::Reads(int64_t object, std::span<const int64_t> inputs) {
  return !inputs.empty() &&
         catalog_.Number(
             std::string(kUpstream) + "SELECT count(*) FROM json_each(?) WHERE value IN upstream",
             {object, Json(inputs)}) > 0;
}

void Dispatcher::Start(const Json& run) {
  const File log = OpenLog(catalog_, run["object"], run["id"]);
  // The worker inherits the lock, so the run never seems dead.
  if (flock(log.fd(), LOCK_EX | LOCK_NB) != 0) return;
  if (catalog_.Change("UPDATE runs SET status = 'running', started_at = ?, tries = tries + 1 WHERE "
                      "id = ? AND status = 'queued' AND host IS ?",
                      {NowMillis(), run["id"], host_}) == 0)
    return;
  try {
    workers_.emplace_back(std::vector<std::string>{"worker", ToText(run["id"])},
                          File::Open("/dev/null", O_RDONLY), log);
  } catch (const Error& error) {
    EndRun(catalog_, run["id"], Ending::Failure(error));
  }
}

void Dispatcher::Wait(std::chrono::milliseconds time) {
  std::vector<pollfd> watched = {{.fd = alarm_.fd(), .events = POLLIN}};
  for (const SelfProcess& worker : workers_) watched.push_back({.fd = worker.output().fd()});
  poll(watched.data(), watched.size(), static_cast<int>(time.count()));
  eventfd_t rings = 0;
  eventfd_read(alarm_.fd(), &rings);
}

void Dispatcher::Wake() const { eventfd_write(alarm_.fd(), 1); }

void Dispatcher::StopWorkers() {
  for (SelfProcess& worker : workers_) worker.process().Interrupt();
  for (SelfProcess& worker : workers_) worker.process().HasEnded(1min);
  workers_.clear();
  SettleDeadRuns(catalog_);
}

}  // namespace wharf
