#include "server/services.h"

#include "base/strings.h"

namespace wharf::server {
namespace {

std::string NameKey(const std::string& name) { return "name " + LowerAscii(name.substr(0, 200)); }

}  // namespace

std::shared_ptr<Catalog> CatalogPool::Borrow() {
  std::unique_ptr<Catalog> catalog;
  if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
    catalog = std::move(idle_.back());
    idle_.pop_back();
  }
  if (catalog == nullptr) catalog = std::make_unique<Catalog>();
  return {catalog.release(), [this](Catalog* used) {
            const std::scoped_lock lock(mutex_);
            idle_.emplace_back(used);
          }};
}

void CatalogPool::Shrink() {
  // One for each chore, and one for a request.
  constexpr ptrdiff_t kKept = 4;
  const std::scoped_lock lock(mutex_);
  if (std::ssize(idle_) > kKept) idle_.erase(idle_.begin(), idle_.end() - kKept);
  for (const std::unique_ptr<Catalog>& catalog : idle_) catalog->Change("PRAGMA shrink_memory");
}

uint64_t Bell::rings() {
  const std::scoped_lock lock(mutex_);
  return rings_;
}

void Bell::Ring() {
  const std::scoped_lock lock(mutex_);
  ++rings_;
  rung_.notify_all();
}

void Bell::Await(uint64_t seen, std::chrono::milliseconds time) {
  std::unique_lock lock(mutex_);
  rung_.wait_for(lock, time, [&] { return rings_ > seen; });
}

bool SignInLimiter::Admit(const std::string& name, const std::string& address) {
  constexpr size_t kForName = 5;
  constexpr size_t kFromAddress = 20;
  const Time now = CurrentTime();
  const std::scoped_lock lock(mutex_);
  for (auto& [key, times] : failures_)
    std::erase_if(times, [&](Time time) { return time + std::chrono::minutes(5) <= now; });
  std::erase_if(failures_, [](const auto& entry) { return entry.second.empty(); });
  std::deque<Time>& by_name = failures_[NameKey(name)];
  std::deque<Time>& by_address = failures_[address];
  if (by_name.size() >= kForName || by_address.size() >= kFromAddress) return false;
  by_name.push_back(now);
  by_address.push_back(now);
  return true;
}

void SignInLimiter::Forgive(const std::string& name, const std::string& address) {
  const std::scoped_lock lock(mutex_);
  failures_.erase(NameKey(name));
  if (std::deque<Time>& by_address = failures_[address]; !by_address.empty()) by_address.pop_back();
}

}  // namespace wharf::server
