#include "cli/progress_bar.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <utility>

#include "base/units.h"

namespace wharf::cli {
namespace {

using Clock = std::chrono::steady_clock;
using Phase = Progress::Phase;

constexpr std::chrono::milliseconds kRepaintInterval{200};
constexpr std::string_view kClearLine = "\r\x1B[K";

/// `seconds` is how long the current phase has taken.
std::string Describe(const Progress& progress, double seconds) {
  const Phase phase = progress.phase;
  const uint64_t rows = progress.rows;
  if (phase == Phase::kPlanning) return "Opening the source and the target...";
  if (phase == Phase::kFinishing) return fmt::format("Committing {}...", Counted(rows, "row"));
  const std::string_view verb = phase == Phase::kSurveying ? "Reading" : "Sending";
  const std::string pace =
      fmt::format("{}  {} rows/s", Counted(rows, "row"),
                  FormatCount(static_cast<uint64_t>(static_cast<double>(rows) / seconds)));
  if (progress.total_bytes == 0 || progress.bytes == 0) return fmt::format("{}  {}", verb, pace);
  constexpr int kBarWidth = 12;
  const double share = std::min(
      1.0, static_cast<double>(progress.bytes) / static_cast<double>(progress.total_bytes));
  return fmt::format("{} [{:<{}}] {:3.0f}%  {}  {} left", verb,
                     std::string(static_cast<size_t>(share * kBarWidth), '='), kBarWidth,
                     100 * share, pace, FormatSeconds(seconds * (1 - share) / share));
}

void Paint(const Progress& progress, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any stopped;
  Phase phase = progress.phase;
  Clock::time_point phase_start = Clock::now();
  bool painted = false;
  while (!stopped.wait_for(lock, stop, kRepaintInterval, [&] { return stop.stop_requested(); })) {
    if (const Phase now = progress.phase; std::exchange(phase, now) != now)
      phase_start = Clock::now() - kRepaintInterval;
    winsize size = {};
    const size_t width =
        ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1 ? size.ws_col : 80;
    const std::string line =
        Describe(progress, std::chrono::duration<double>(Clock::now() - phase_start).count());
    std::fputs(fmt::format("{}{:.{}}", kClearLine, line, width - 1).c_str(), stderr);
    painted = true;
  }
  if (painted) std::fwrite(kClearLine.data(), 1, kClearLine.size(), stderr);
}

}  // namespace

ProgressBar::ProgressBar(const Progress& progress) {
  if (isatty(STDERR_FILENO) != 0)
    painter_ = std::jthread([&](const std::stop_token& stop) { Paint(progress, stop); });
}

}  // namespace wharf::cli
