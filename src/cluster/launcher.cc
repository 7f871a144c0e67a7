#include "cluster/launcher.h"

#include <fcntl.h>
#include <nlohmann/json.hpp>
#include <poll.h>
#include <sys/stat.h>

#include <array>

#include "base/cancel.h"
#include "base/error.h"
#include "base/secrets.h"
#include "base/strings.h"
#include "base/units.h"
#include "cluster/bundle.h"

namespace wharf::cluster {

using Json = nlohmann::json;

Launcher::Launcher(const SparkSettings& settings)
    : orders_(OpenPipe("orders")), replies_(OpenPipe("replies")) {
  const std::string script = folder_.path() / "launcher.py";
  File::Open(script, O_WRONLY | O_CREAT).Write(kLauncherSource);
  process_ = std::make_unique<ChildProcess>(
      std::vector<std::string>{settings.submit, "--master", settings.master, "--deploy-mode",
                               "client", "--name", "wharf", script, folder_.path()},
      log_);
  orders_->Write(Json{{"files", BundledFiles()}, {"settings", settings.extra}}.dump() + "\n");

  std::optional<std::string> reply;
  while (!(reply = NextReply())) {
    ThrowIfStopRequested();
    if (process_->HasEnded())
      throw Error(Code::kUnavailable, "Spark did not start on {}: {}", settings.master,
                  LastWords());
    PollBriefly(replies_.fd(), POLLIN);
  }
  const Json ready = Json::parse(*reply);
  const auto patience = ParseDuration(ready.at("patience").get<std::string>());
  if (!patience)
    throw Error(Code::kUsage, "spark.wharf.startTimeout must be a duration, such as 10m");
  address_ = {ready.at("host"), ready.at("bind"), ready.at("port"), *patience};
}

Launcher::~Launcher() {
  Dismiss();
  process_->HasEnded(std::chrono::seconds(15));
}

void Launcher::Submit(const Ticket& ticket, size_t tasks) {
  const Json order = {{"job", ++job_},
                      {"ticket", fmt::format("{} {} {}", ticket.host, ticket.port, ticket.key)},
                      {"tasks", tasks}};
  if (orders_) orders_->Write(order.dump() + "\n");
}

std::optional<std::string> Launcher::Failure() {
  while (const std::optional<std::string> line = NextReply()) {
    if (const Json reply = Json::parse(*line); reply.at("job") == job_)
      return reply.at("failure").get<std::string>();
  }
  return process_->HasEnded() ? std::optional("spark-submit has ended: " + LastWords())
                              : std::nullopt;
}

/// For both reading and writing, so that opening does not wait.
File Launcher::OpenPipe(const std::string& name) const {
  const std::string path = folder_.path() / name;
  if (mkfifo(path.c_str(), S_IRUSR | S_IWUSR) != 0) throw Error::FromErrno("create", path);
  return File::Open(path, O_RDWR);
}

std::optional<std::string> Launcher::NextReply() {
  std::array<char, 4096> bytes{};
  for (pollfd pipe = {replies_.fd(), POLLIN}; poll(&pipe, 1, 0) > 0;)
    unread_.append(bytes.data(), replies_.ReadSome(bytes));
  const size_t end = unread_.find('\n');
  if (end == std::string::npos) return std::nullopt;
  return std::exchange(unread_, unread_.substr(end + 1)).substr(0, end);
}

/// The line of its output that is most likely to name the cause.
std::string Launcher::LastWords() const {
  std::string text(std::min(log_.Size(), kMiB), '\0');
  log_.ReadAt(log_.Size() - text.size(), text);
  std::string last;
  for (const std::string& line : Split(text, '\n')) {
    if (line.empty() || IsBlank(line.front())) continue;
    if (line.contains(" ERROR ") || line.starts_with("Exception in") || line.starts_with("Error"))
      return MaskSecrets(line);
    if (!line.contains(" INFO ")) last = line;
  }
  return MaskSecrets(last);
}

}  // namespace wharf::cluster
