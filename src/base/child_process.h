#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <span>
#include <string>

#include "base/file.h"

namespace wharf {

/// Another program, in a process group of its own, so that Ctrl-C reaches only this one. It
/// inherits the environment and no open file.
class ChildProcess {
 public:
  /// `arguments` begin with the program, which is sought in PATH unless it has a slash. Both of its
  /// outputs go to `log`.
  ChildProcess(std::span<const std::string> arguments, const File& log);
  ChildProcess(std::span<const std::string> arguments, const File& input, const File& output,
               const File& log);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  /// Kills the group, unless the program has ended.
  ~ChildProcess();

  /// Asks it to stop, as SIGTERM does.
  void Interrupt() const;

  /// Waits up to `patience` for it to end.
  bool HasEnded(std::chrono::milliseconds patience = {});
  /// Waits until it has, or until a stop request. Returns whether its exit status is 0.
  bool Succeeds();

 private:
  pid_t id_ = 0;
  bool has_ended_ = false;
  int status_ = -1;
};

}  // namespace wharf
