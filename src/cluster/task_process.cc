#include "cluster/task_process.h"

#include <csignal>
#include <sstream>
#include <thread>

#include "base/error.h"
#include "base/pack.h"
#include "cluster/bundle.h"
#include "cluster/channel.h"
#include "engine/task.h"

namespace wharf::cluster {
namespace {

using enum Frame::Kind;

void SendProgress(Channel& channel, const Progress& progress) {
  channel.Send(kProgress, Pack(progress.rows.load(), progress.bytes.load()));
}

/// A task whose driver has died, or needs it no longer, rolls back as on Ctrl-C.
void Watch(const std::stop_token& stop, Channel& channel, const Progress& progress) {
  try {
    for (; !channel.HasPeerHungUp(); SendProgress(channel, progress)) {
      if (stop.stop_requested()) return;
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the same as a hang-up.
  }
  if (!stop.stop_requested()) std::raise(SIGTERM);
}

}  // namespace

void RunTaskProcess(const Connectors& connectors) {
  Ticket ticket;
  size_t cores = 0;
  size_t number = 0;
  if (!(std::istringstream(ReadFile("/dev/stdin")) >> ticket.host >> ticket.port >> ticket.key >>
        cores >> number))
    throw Error(Code::kUsage, "wharf task is started by Spark, for wharf export --cluster");
  UseBundle();
  const std::unique_ptr<Channel> channel = Channel::Connect(ticket);
  channel->Send(kHello, Pack(number));
  const Frame assignment = channel->Receive();
  if (assignment.kind == kDismissal) return;

  Progress progress;
  std::jthread watcher(Watch, std::ref(*channel), std::cref(progress));
  try {
    RunTask(assignment.bytes, cores, connectors, progress,
            [&](std::string_view message) { channel->Send(kMessage, message); });
  } catch (const std::exception& fault) {
    channel->Send(kFault, fault.what());
    throw Error(Code::kUnavailable, "the task gave up, and has told the driver why");
  }
  watcher.request_stop();
  SendProgress(*channel, progress);
  channel->Send(kDone);
  watcher.join();
  channel->Receive();
}

}  // namespace wharf::cluster
