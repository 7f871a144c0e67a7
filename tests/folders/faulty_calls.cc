// Preloaded into the program, this breaks the FAULT_AT'th call that changes a folder or syncs it:
// by an error if FAULT is "error", and else by that signal.

#include <dlfcn.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>

namespace {

std::atomic<int> calls;

template <typename... Arguments>
int Call(const char* name, Arguments... arguments) {
  if (++calls == std::atoi(std::getenv("FAULT_AT"))) {
    const int signal = std::atoi(std::getenv("FAULT"));
    if (signal == 0) {
      errno = EIO;
      return -1;
    }
    std::raise(signal);
  }
  return reinterpret_cast<int (*)(Arguments...)>(dlsym(RTLD_NEXT, name))(arguments...);
}

}  // namespace

extern "C" {
int fsync(int fd) { return Call("fsync", fd); }
int mkdir(const char* path, unsigned mode) { return Call("mkdir", path, mode); }
int unlink(const char* path) noexcept { return Call("unlink", path); }
int rename(const char* from, const char* to) { return Call("rename", from, to); }
int renameat2(int from_fd, const char* from, int to_fd, const char* to, unsigned flags) {
  return Call("renameat2", from_fd, from, to_fd, to, flags);
}
}
