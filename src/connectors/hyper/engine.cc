#include "connectors/hyper/engine.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <array>

#include "base/cancel.h"
#include "base/room.h"
#include "base/units.h"
#include "connectors/hyper/install.h"

namespace wharf::hyper {
namespace {

constexpr const char* kUser = "tableau_internal_user";
/// libpq makes a socket's name from a port.
constexpr const char* kPort = "7483";

File Listen(const std::string& path) {
  sockaddr_un address = {.sun_family = AF_UNIX};
  if (path.size() + 8 >= sizeof address.sun_path)
    throw Error(Code::kLimit, "{} is too long for the name of a socket", path)
        .Hint("set TMPDIR to a shorter path");
  path.copy(address.sun_path, path.size());
  File socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), path);
  if (bind(socket.fd(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0 ||
      listen(socket.fd(), 1) != 0)
    throw Error::FromErrno("listen on", path);
  return socket;
}

}  // namespace

Engine::Engine() : listener_(Listen(folder_.path() / "lifeline")) {
  const std::string sockets = "tab.domain://" + folder_.path().string() + "/domain/";
  process_ = std::make_unique<ChildProcess>(
      std::vector<std::string>{
          FindEngine(), "run", "--listen-connection", sockets + ".s.PGSQL." + kPort,
          "--callback-connection", sockets + "lifeline", "--no-password", "--skip-license",
          "--init-user", kUser, "--telemetry-opt-in=0", "--enable-cdp-usage-data=0",
          "--log-config=cerr,string,fatal", "--log-dir", folder_.path()},
      log_);
}

void Engine::RequireRoom() const {
  if (IsDiskFull(folder_.path()))
    throw NoRoomFor("the Hyper engine's files in " + folder_.path().parent_path().string());
}

void Engine::AwaitStart() {
  while (PollBriefly(listener_.fd(), POLLIN) == 0) {
    ThrowIfStopRequested();
    if (!process_->HasEnded()) continue;
    RequireRoom();
    std::string output(std::min(log_.Size(), kKiB), '\0');
    log_.ReadAt(0, output);
    throw Error(Code::kIo, "the Hyper engine did not start: {}",
                output.substr(0, output.find('\n')));
  }
  // It tells its address once it listens.
  std::array<char, 512> address{};
  lifeline_.emplace(accept4(listener_.fd(), nullptr, nullptr, SOCK_CLOEXEC), "the Hyper engine")
      .ReadSome(address);
}

std::unique_ptr<postgres::Connection> Engine::Connect() {
  if (!lifeline_) AwaitStart();
  // Each of these would otherwise come from the user's PostgreSQL variables.
  return std::make_unique<postgres::Connection>(
      postgres::Address{.settings = {{"host", folder_.path()},
                                     {"hostaddr", ""},
                                     {"port", kPort},
                                     {"user", kUser},
                                     {"dbname", kUser},
                                     {"options", " "},
                                     {"target_session_attrs", "any"},
                                     {"sslmode", "disable"},
                                     {"channel_binding", "disable"},
                                     {"client_encoding", "UTF8"}}});
}

}  // namespace wharf::hyper
