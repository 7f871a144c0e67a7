#pragma once

// What the requests of one server share. All of it is thread-safe.

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <semaphore>

#include "catalog/catalog.h"

namespace wharf::server {

class CatalogPool {
 public:
  /// It goes back when the pointer does, which must not outlive the pool.
  std::shared_ptr<Catalog> Borrow();
  /// Closes the idle ones that a quiet server has no use for, and with them their caches.
  void Shrink();

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<Catalog>> idle_;
};

/// Wakes threads that wait for something to happen.
class Bell {
 public:
  uint64_t rings();
  void Ring();
  /// Until it has rung more often than `seen`, or that much time has passed.
  void Await(uint64_t seen, std::chrono::milliseconds time);

 private:
  std::mutex mutex_;
  std::condition_variable rung_;
  uint64_t rings_ = 0;
};

/// Limits failed tries, in any five minutes, to 5 for one name and 20 from one address.
class SignInLimiter {
 public:
  /// Counts a try as failed, until `Forgive`. False if there have been too many.
  bool Admit(const std::string& name, const std::string& address);
  void Forgive(const std::string& name, const std::string& address);

 private:
  std::mutex mutex_;
  std::map<std::string, std::deque<Time>> failures_;
};

struct Services {
  static constexpr ptrdiff_t kMostErrands = 16;

  bool has_tls = false;
  /// Tells the dispatcher that a run may be waiting.
  std::function<void()> wake_dispatcher;
  Bell run_ended;
  CatalogPool catalogs;
  SignInLimiter sign_ins;
  std::counting_semaphore<> errand_slots{kMostErrands};
  /// Replies by their hundreds: 1xx to 5xx.
  std::array<std::atomic<uint64_t>, 5> replies{};
};

}  // namespace wharf::server
