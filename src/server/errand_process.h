#pragma once

#include "jobs/self_process.h"
#include "server/call.h"

namespace wharf::server {

/// Another process, doing one of jobs/errands.h or a download for a user. It ends with this object.
class ErrandProcess {
 public:
  /// `task` is "rows", "preview", "rehearse", "mapping",  "test", "tables", "macros" or "download".
  /// Throws if too many are under way.
  ErrandProcess(Services& services, const Caller& caller, std::string_view task, const Json& order);

  /// What it has written since, waiting for some; empty at its end. Throws its error, or once
  /// `gives_up` says so.
  std::string_view Read(const std::function<bool()>& gives_up);

 private:
  struct Release {
    void operator()(std::counting_semaphore<>* slots) const { slots->release(); }
  };

  std::unique_ptr<std::counting_semaphore<>, Release> slot_;
  File errors_;
  std::unique_ptr<SelfProcess> process_;
  std::string block_;
};

/// All that an errand writes. It may take `patience`, by default the setting
/// server.preview-seconds.
std::string Gather(Call& call, std::string_view task, const Json& order,
                   std::optional<std::chrono::seconds> patience = {});

/// The whole work of that process. Returns its exit status.
int DoErrand();

}  // namespace wharf::server
