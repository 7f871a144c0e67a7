#include "server/serve.h"

#include <fcntl.h>
#include <malloc.h>
#include <sys/file.h>
#include <unistd.h>

#include <thread>

#include "base/allocator.h"
#include "base/cancel.h"
#include "catalog/accounts.h"
#include "jobs/dispatcher.h"
#include "jobs/notifier.h"
#include "jobs/reach.h"
#include "jobs/runs.h"
#include "jobs/sweeper.h"
#include "server/api.h"
#include "server/fault_log.h"

namespace wharf::server {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// How soon it notices the clock, and what other processes have queued.
constexpr auto kTick = 200ms;

/// Until a stop request. A fault, such as a full disk, is printed and may pass.
void Repeat(const std::function<void()>& step) {
  while (!StopRequested()) {
    try {
      step();
    } catch (...) {
      if (!StopRequested()) LogFault(CurrentError());
      std::this_thread::sleep_for(1s);
    }
  }
}

std::jthread InBackground(Services& services, std::function<void()> chore,
                          std::chrono::milliseconds interval) {
  return std::jthread([&services, chore = std::move(chore), interval] {
    Repeat([&] {
      const uint64_t rings = services.run_ended.rings();
      chore();
      services.run_ended.Await(rings, interval);
    });
  });
}

std::vector<std::string> Absolute(const std::vector<std::string>& folders) {
  std::vector<std::string> absolute;
  for (const std::string& folder : folders) {
    if (!fs::is_directory(folder))
      throw Error(Code::kUsage, "--allow-path {} is not a folder", folder);
    absolute.push_back((fs::absolute(folder) / "").lexically_normal().parent_path());
  }
  return absolute;
}

void Announce(Catalog& catalog, const ServeOptions& options, int port) {
  const std::string url =
      fmt::format("http{}://{}:{}", options.certificate.empty() ? "" : "s",
                  options.host.contains(':') ? "[" + options.host + "]" : options.host, port);
  catalog.SetFact("url", url);
  std::string text =
      fmt::format("Wharf is listening on {}, with its data in {}.\n", url, catalog.home().string());
  if (!HasAdmin(catalog))
    text += fmt::format("Create the first admin at {}\n",
                        IssuePasswordLink(catalog, TokenKind::kSetup, 0));
  if (options.certificate.empty() && !options.host.starts_with("127.") && options.host != "::1" &&
      options.host != "localhost")
    text +=
        "warning: without --tls-cert, or a proxy with TLS, passwords and tokens cross the network "
        "in the clear.\n";
  File::Inherited(STDOUT_FILENO, "standard output").Write(text);
}

}  // namespace

void Serve(const ServeOptions& options) {
  SetUpAllocator(Workload::kServing);
  Catalog catalog;
  const File lock = File::Open(catalog.home() / "server.lock", O_RDWR | O_CREAT);
  if (flock(lock.fd(), LOCK_EX | LOCK_NB) != 0)
    throw Error(Code::kRefused, "a server is running in {} already, at {}", catalog.home().string(),
                catalog.Fact("url"));
  const std::vector<std::string> allowed = Absolute(options.allowed_folders);
  Dispatcher dispatcher("");
  Services services = {.has_tls = !options.certificate.empty(),
                       .wake_dispatcher = [&] { dispatcher.Wake(); }};
  const Api api(services);
  HttpServer http(options.certificate, options.key,
                  [&](const Request& request) { return api.Handle(request); });
  const int port = http.Bind(options.host, options.port);
  SetAllowedFolders(catalog, allowed);
  SettleDeadRuns(catalog);
  Announce(catalog, options, port);

  const std::jthread listener([&] { http.Serve(); });
  const auto trim = [&] {
    services.catalogs.Shrink();
    malloc_trim(0);
  };
  const std::array chores = {
      InBackground(
          services, [&] { Sweep(*services.catalogs.Borrow()); }, kTick),
      InBackground(
          services, [&] { SendNotices(*services.catalogs.Borrow()); }, kTick),
      InBackground(
          services, [&] { ForgetOldRuns(*services.catalogs.Borrow()); }, 1s),
      InBackground(services, trim, 1s)};
  Repeat([&] {
    EnqueueDue(catalog);
    if (dispatcher.Step()) services.run_ended.Ring();
    dispatcher.Wait(kTick);
  });
  services.run_ended.Ring();
  http.Stop();
  dispatcher.StopWorkers();
}

}  // namespace wharf::server
