#include "jobs/self_process.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <filesystem>

#include "base/error.h"
#include "base/units.h"

namespace wharf {

SelfProcess::SelfProcess(std::vector<std::string> arguments, const File& input, const File& log) {
  // Looked up once, since an upgrade may replace the file.
  static const std::string kProgram = std::filesystem::read_symlink("/proc/self/exe");
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw Error::FromErrno("create", "a pipe");
  output_ = std::make_unique<File>(ends[0], "a worker");
  fcntl(ends[0], F_SETPIPE_SZ, kMiB);
  arguments.insert(arguments.begin(), kProgram);
  process_ = std::make_unique<ChildProcess>(arguments, input, File(ends[1], "a pipe"), log);
}

}  // namespace wharf
