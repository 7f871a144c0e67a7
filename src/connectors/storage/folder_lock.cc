#include "connectors/storage/folder_lock.h"

#include <thread>

#include "base/cancel.h"
#include "base/random_id.h"

namespace wharf {
namespace {

/// Shorter than the default --lock-timeout, so that the run after a crash gets its turn.
constexpr std::chrono::seconds kLease{20};

}  // namespace

// Stores cannot lock, but they list what has just been written. So a run makes a claim, and has the
// lock if it then sees no other. Of several that see each other, the one with the lowest name
// stays.
std::unique_ptr<Claim> LockFolder(const Location& folder, std::chrono::milliseconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  const std::string prefix = "_wharf-lock-";
  const std::string own = prefix + RandomId();
  std::unique_ptr<Claim> claim;
  while (true) {
    if (claim == nullptr) claim = folder.storage->MakeClaim(folder.path + own, kLease);
    bool is_contested = false;
    bool gives_way = false;
    for (const Entry& entry : folder.storage->List(folder.path)) {
      if (!entry.name.starts_with(prefix) || entry.name == own) continue;
      if (!claim->Stands(folder.path + entry.name, kLease)) continue;
      is_contested = true;
      gives_way |= entry.name < own;
    }
    if (!is_contested) return claim;
    if (gives_way) claim.reset();
    if (std::chrono::steady_clock::now() >= deadline) {
      throw Error(Code::kUnavailable, "another run holds the lock on {}", folder.path)
          .Hint("try again, or wait longer with --lock-timeout");
    }
    std::this_thread::sleep_for(kCancelPollInterval * (gives_way ? 3 : 1));
    ThrowIfStopRequested();
  }
}

}  // namespace wharf
