#include "connectors/object_store/lease.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <condition_variable>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <thread>

#include "base/units.h"

namespace wharf::store {
namespace {

/// Unlike the steady clock, it goes on while the machine sleeps.
using Clock = std::chrono::system_clock;

/// Processes that share this see each other's ids. Empty if it is unknown.
std::string Machine() {
  std::string boot;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
  std::error_code unknown;
  const std::string processes = std::filesystem::read_symlink("/proc/self/ns/pid", unknown);
  return boot.empty() || unknown ? "" : fmt::format("{} {} ", boot, processes);
}

class Lease : public Claim {
 public:
  Lease(std::shared_ptr<Storage> storage, std::string path, std::chrono::seconds lease)
      : storage_(std::move(storage)), path_(std::move(path)), lease_(lease) {
    Renew();
    renewer_ = std::jthread([this](const std::stop_token& stop) { KeepRenewing(stop); });
  }

  ~Lease() override {
    renewer_ = {};
    try {
      storage_->Remove(path_);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it runs out by itself.
    }
  }

  void Confirm() const override {
    if (HasLapsed())
      throw Error(Code::kUnavailable, "{} could not be renewed, so another run may be at work",
                  path_);
  }

  bool Stands(const std::string& other, std::chrono::seconds lease) const override {
    const Entry entry = storage_->Stat(other);
    if (!entry.Exists()) return false;
    // Both times are by the store's clock.
    if (storage_->Stat(path_).modified - entry.modified <= lease && !OwnerHasDied(other, entry))
      return true;
    storage_->Remove(other);
    return false;
  }

 private:
  /// It ends early for its holder, which leaves time for a request that is under way.
  bool HasLapsed() const { return Clock::now() - renewed_.load() > lease_ * 3 / 4; }

  void Renew() {
    const Clock::time_point started = Clock::now();
    const auto file = storage_->CreateScratch(path_);
    file->Write(machine_ + std::to_string(getpid()));
    file->Close();
    if (!HasLapsed()) renewed_ = started;
  }

  void KeepRenewing(const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any never;
    while (!never.wait_for(lock, stop, lease_ / 5, [&] { return stop.stop_requested(); }) &&
           !HasLapsed()) {
      try {
        Renew();
      } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): `Confirm` tells.
      }
    }
  }

  bool OwnerHasDied(const std::string& other, const Entry& entry) const {
    std::array<char, 256> bytes{};
    std::string_view owner;
    try {
      owner = {bytes.data(), storage_->Open(other, entry).open()->ReadAt(0, bytes)};
    } catch (const Error&) {
      return false;  // It is being renewed or released.
    }
    if (machine_.empty() || !owner.starts_with(machine_)) return false;
    const std::optional<uint64_t> process = ParseCount(owner.substr(machine_.size()));
    return process && kill(static_cast<pid_t>(*process), 0) != 0 && errno == ESRCH;
  }

  std::shared_ptr<Storage> storage_;
  std::string path_;
  std::chrono::seconds lease_;
  std::string machine_ = Machine();
  std::atomic<Clock::time_point> renewed_ = Clock::now();
  std::jthread renewer_;
};

}  // namespace

std::unique_ptr<Claim> MakeLease(std::shared_ptr<Storage> storage, std::string path,
                                 std::chrono::seconds lease) {
  return std::make_unique<Lease>(std::move(storage), std::move(path), lease);
}

}  // namespace wharf::store
