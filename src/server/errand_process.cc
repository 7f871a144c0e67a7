#include "server/errand_process.h"

#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>

#include "base/cancel.h"
#include "base/settings.h"
#include "base/units.h"
#include "jobs/download.h"
#include "jobs/errands.h"
#include "qubole/macros.h"

namespace wharf::server {
namespace {

/// Not under TMPDIR, so that an errand can say that the disk there is full.
File FileInMemory() {
  File file(memfd_create("errand", MFD_CLOEXEC), "a file in memory");
  if (file.fd() < 0) throw Error::FromErrno("create", file.name());
  return file;
}

std::string Perform(const Json& errand) {
  Catalog catalog;
  const Caller caller(catalog, errand["user"]);
  const Json& order = errand["order"];
  if (errand["task"] == "rows") return ReadRows(catalog, caller, order).ToJson();
  if (errand["task"] == "preview") return Preview(catalog, caller, order).ToJson();
  if (errand["task"] == "rehearse") return ToText(RehearseJob(catalog, caller, order).report);
  if (errand["task"] == "mapping") return ToText(CheckMapping(catalog, caller, order));
  if (errand["task"] == "tables") return ToText(ListTables(catalog, caller, order));
  if (errand["task"] == "macros") {
    return ToText(qubole::EvaluateMacros(
        order["macros"], Time(std::chrono::milliseconds(order["time"].get<int64_t>()))));
  }
  errand["task"] == "test" ? TestConnection(catalog, caller, order)
                           : void(Download(catalog, caller, order, "-"));
  return "";
}

}  // namespace

ErrandProcess::ErrandProcess(Services& services, const Caller& caller, std::string_view task,
                             const Json& order)
    : errors_(FileInMemory()), block_(256 * kKiB, '\0') {
  if (!services.errand_slots.try_acquire_for(std::chrono::seconds(10)))
    throw Error(Code::kUnavailable, "too many previews and downloads are under way");
  slot_.reset(&services.errand_slots);
  const File input = FileInMemory();
  input.WriteAt(0, ToText({{"task", task}, {"user", caller.id()}, {"order", order}}));
  process_ = std::make_unique<SelfProcess>(std::vector<std::string>{"errand"}, input, errors_);
}

std::string_view ErrandProcess::Read(const std::function<bool()>& gives_up) {
  while (PollBriefly(process_->output().fd(), POLLIN) == 0) {
    ThrowIfStopRequested();
    if (gives_up())
      throw Error(Code::kTimeout, "it has taken too long").Hint("a run has no such limit");
  }
  const size_t count = process_->output().ReadSome(block_);
  if (count > 0 || process_->process().Succeeds()) return {block_.data(), count};
  // A library may have printed something before it.
  const std::string_view printed(block_.data(), errors_.ReadAt(0, block_));
  const Json error = Json::parse(printed.substr(printed.rfind('\n') + 1), nullptr, false);
  throw error.is_object() ? ErrorFromJson(error)
                          : Error(Code::kInternal, "the process that read the data has died");
}

std::string Gather(Call& call, std::string_view task, const Json& order,
                   std::optional<std::chrono::seconds> patience) {
  constexpr uint64_t kUsualSeconds = 120;
  if (!patience)
    patience = std::chrono::seconds(CountSetting("server.preview-seconds", kUsualSeconds, 1));
  const auto end = std::chrono::steady_clock::now() + *patience;
  ErrandProcess errand(call.services, call.caller(), task, order);
  std::string text;
  while (true) {
    const std::string_view more = errand.Read(
        [&] { return std::chrono::steady_clock::now() >= end || call.request.has_client_left(); });
    if (more.empty()) return text;
    text += more;
  }
}

int DoErrand() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  try {
    File::Inherited(STDOUT_FILENO, "standard output")
        .Write(Perform(Json::parse(ReadFile("/dev/stdin"))));
    return 0;
  } catch (...) {
    File::Inherited(STDERR_FILENO, "standard error")
        .Write("\n" + ToText(ErrorAsJson(CurrentError())));
    return 1;
  }
}

}  // namespace wharf::server
