#include "server/fault_log.h"

#include <cstdio>

#include "base/clock.h"
#include "base/terminal_text.h"

namespace wharf::server {

void LogFault(const Error& error) {
  // Not `CurrentTime`, which can be the very thing that has failed.
  const auto now = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
  std::fputs(fmt::format("{} error: {}\n", IsoTime(now), Printable(error.what())).c_str(), stderr);
}

}  // namespace wharf::server
