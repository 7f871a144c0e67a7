#include "base/child_process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <thread>
#include <vector>

#include "base/cancel.h"
#include "base/error.h"

namespace wharf {

ChildProcess::ChildProcess(std::span<const std::string> arguments, const File& log)
    : ChildProcess(arguments, File::Open("/dev/null", O_RDONLY), log, log) {}

ChildProcess::ChildProcess(std::span<const std::string> arguments, const File& input,
                           const File& output, const File& log) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, input.fd(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, output.fd(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, log.fd(), STDERR_FILENO);
  // A library's connection that it inherited would keep a dead run's locks.
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    if (const int fd = std::stoi(entry.path().filename()); fd > STDERR_FILENO)
      posix_spawn_file_actions_addclose(&files, fd);
  }

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);

  std::vector<std::string> texts(arguments.begin(), arguments.end());
  std::vector<char*> pointers(texts.size() + 1);
  for (size_t i = 0; i < texts.size(); ++i) pointers[i] = texts[i].data();
  const int failure =
      posix_spawnp(&id_, pointers[0], &files, &attributes, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  posix_spawnattr_destroy(&attributes);
  errno = failure;
  if (failure != 0) throw Error::FromErrno("run", texts[0]);
}

ChildProcess::~ChildProcess() {
  if (HasEnded()) return;
  kill(-id_, SIGKILL);
  HasEnded(std::chrono::seconds(5));
}

void ChildProcess::Interrupt() const {
  if (!has_ended_) kill(id_, SIGTERM);
}

bool ChildProcess::Succeeds() {
  while (!HasEnded(kCancelPollInterval)) ThrowIfStopRequested();
  return status_ == 0;
}

bool ChildProcess::HasEnded(std::chrono::milliseconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!has_ended_) {
    has_ended_ = waitpid(id_, &status_, WNOHANG) != 0;
    if (has_ended_ || std::chrono::steady_clock::now() >= deadline) break;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return has_ended_;
}

}  // namespace wharf
