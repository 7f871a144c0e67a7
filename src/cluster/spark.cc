#include "cluster/spark.h"

#include <unistd.h>

#include "base/cancel.h"
#include "base/error.h"
#include "base/secrets.h"
#include "base/settings.h"
#include "base/strings.h"
#include "cluster/labels.h"
#include "cluster/launcher.h"
#include "cluster/task_server.h"

namespace wharf::cluster {
namespace {

namespace fs = std::filesystem;

std::string FindSubmit() {
  const std::string home = Variable("SPARK_HOME");
  for (const std::string& folder :
       home.empty() ? Split(Variable("PATH"), ':') : std::vector{home + "/bin"}) {
    const fs::path program = fs::absolute(fs::path(folder) / "spark-submit");
    if (access(program.c_str(), X_OK) == 0) return program;
  }
  throw Error(Code::kNotFound, "--cluster needs spark-submit, which is not in {}",
              home.empty() ? "PATH" : "SPARK_HOME/bin")
      .Hint("set SPARK_HOME to the folder of Spark");
}

bool IsMaster(const std::string& text) {
  return text.contains("://") || text == "yarn" || text == "local" || text.starts_with("local[");
}

SparkSettings SettingsOf(const std::string& cluster) {
  const std::optional<std::string> master =
      cluster.contains("://") ? std::nullopt : Setting(MasterSetting(cluster));
  if (!master && IsMaster(cluster)) return {FindSubmit(), cluster};
  if (!master) {
    throw Error(Code::kUsage, "--cluster {} is neither a master's URL nor a label of {}",
                Quoted(MaskSecrets(cluster)), (HomeFolder() / "wharf.toml").string())
        .Hint("give a URL such as spark://host:7077, or a table [clusters.LABEL] with a master");
  }
  const std::optional<std::string> named = Setting("clusters." + cluster + ".conf");
  const fs::path extra =
      fs::absolute(HomeFolder() / named.value_or("clusters/" + cluster + "/spark-export.conf"));
  if (named && !fs::exists(extra))
    throw Error(Code::kNotFound, "{} does not exist", extra.string());
  return {FindSubmit(), *master, fs::exists(extra) ? extra : ""};
}

class Spark : public Cluster {
 public:
  explicit Spark(SparkSettings settings) : settings_(std::move(settings)) {}

  std::string Name() const override { return MaskSecrets(settings_.master); }

  void Run(const ClusterJob& job, Progress& progress) override {
    if (std::exchange(is_spent_, false)) launcher_.reset();
    if (launcher_ == nullptr) launcher_ = std::make_unique<Launcher>(settings_);
    const Launcher::Address& address = launcher_->address();
    Listener listener(address.bind, address.port);
    const Ticket ticket = {address.host, listener.port(), Ticket::NewKey()};
    TaskServer server(job, progress, std::move(listener), ticket.key);
    launcher_->Submit(ticket, job.tasks);

    const auto deadline = std::chrono::steady_clock::now() + address.patience;
    for (size_t task = 0; task < job.tasks; ++task) {
      while (!server.Deliver(task)) RequireProgress(server, deadline);
    }
  }

  void Release() override {
    is_spent_ = true;
    if (launcher_ != nullptr) launcher_->Dismiss();
  }

 private:
  void RequireProgress(TaskServer& server, std::chrono::steady_clock::time_point deadline) {
    ThrowIfStopRequested();
    if (const std::optional<std::string> failure = launcher_->Failure()) {
      Release();
      const std::string fault = server.LastFault();
      if (!fault.empty())
        throw Error(Code::kUnavailable, "a task on {} kept failing: {}", Name(), fault);
      throw Error(Code::kUnavailable, "the job failed on {}: {}", Name(), *failure)
          .Hint(server.HasHeardFromTask()
                    ? ""
                    : "workers must be able to run this machine's programs, and to connect to it");
    }
    if (std::chrono::steady_clock::now() < deadline || server.HasHeardFromTask()) return;
    throw Error(Code::kUnavailable, "{} has started no task within spark.wharf.startTimeout",
                Name())
        .Hint("check that it has workers with free cores and memory");
  }

  SparkSettings settings_;
  std::unique_ptr<Launcher> launcher_;
  /// The launcher takes no more jobs.
  bool is_spent_ = false;
};

}  // namespace

std::unique_ptr<Cluster> OpenSpark(const ExportRequest& request) {
  return std::make_unique<Spark>(SettingsOf(request.cluster));
}

}  // namespace wharf::cluster
