#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <string>
#include <vector>

#include "base/allocator.h"
#include "base/cancel.h"
#include "cli/command_line.h"
#include "cli/progress_bar.h"
#include "cluster/task_process.h"
#include "connectors/hyper/install.h"
#include "connectors/registry/locations.h"
#include "engine/export.h"
#include "engine/summary.h"
#include "jobs/binding.h"

namespace wharf::cli {
namespace {

void Print(std::FILE* stream, const std::string& text) {
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

/// The summary goes to standard error where standard output carries rows or JSON.
int Conclude(const Report& report, bool json, bool stdout_has_rows) {
  std::FILE* const free_stream = stdout_has_rows ? stderr : stdout;
  if (json) Print(free_stream, report.ToJson() + "\n");
  if (report.dry_run && !json) Print(stdout, DescribePlans(report));
  if (report.error ? !(json && stdout_has_rows) : !json)
    Print(report.error ? stderr : free_stream, DescribeReport(report));
  return report.ExitStatus();
}

int Export(const Command& command, const Connectors& connectors) {
  const ExportRequest& request = command.request;
  Progress progress;
  const Report report = [&] {
    const ProgressBar bar(progress);
    return RunExport(request, connectors, progress);
  }();
  return Conclude(report, command.json,
                  !request.dry_run && (request.target == "-" || request.target == "/dev/stdout"));
}

int InspectSource(const Command& command, const Connectors& connectors) {
  Progress progress;
  const Inspection inspection = [&] {
    const ProgressBar bar(progress);
    return Inspect(command.request, connectors, command.first_rows, progress);
  }();
  Print(stdout, command.json ? inspection.ToJson() + "\n" : DescribeInspection(inspection));
  return 0;
}

int ManageState(const Command& command, const Connectors& connectors) {
  const State state = command.verb == Command::Verb::kResetState
                          ? ResetState(command.request, connectors, command.all)
                          : ShowState(command.request, connectors);
  Print(stdout, command.json ? state.ToJson() + "\n" : DescribeState(state));
  return 0;
}

/// For the commands that have a request. The catalog is opened only if that names something in it.
int Perform(Command command) {
  const auto perform = command.verb == Command::Verb::kExport    ? Export
                       : command.verb == Command::Verb::kInspect ? InspectSource
                                                                 : ManageState;
  if (!NeedsCatalog(command.request)) return perform(command, ConnectorsWithCluster());
  Catalog catalog;
  Binding binding(catalog);
  binding.request = command.request;
  binding.ResolveNames();
  command.request = binding.request;
  return perform(command, binding.connectors);
}

int Install(const Command& command) {
  Print(stdout, fmt::format("The Hyper engine is at {}, with Tableau's licence beside it.\n",
                            hyper::Install(command.text)));
  return 0;
}

int RunSparkTask() {
  cluster::RunTaskProcess(AllConnectors());
  return 0;
}

int Main(const std::vector<std::string>& arguments) {
  try {
    const Command command = ParseCommandLine(arguments);
    if (command.verb == Command::Verb::kOther) return command.run();
    if (command.verb == Command::Verb::kTask) return RunSparkTask();
    if (command.verb == Command::Verb::kInstall) return Install(command);
    if (command.verb != Command::Verb::kPrint) return Perform(command);
    Print(stdout, command.text);
    return 0;
  } catch (...) {
    return Conclude({.error = CurrentError()}, std::ranges::contains(arguments, "--json"), false);
  }
}

}  // namespace
}  // namespace wharf::cli

int main(int argc, char** argv) {
  wharf::SetUpAllocator(wharf::Workload::kExporting);
  wharf::StopOnSignals();
  // All is flushed, and a thread may still be connecting: the libraries' destructors must not run.
  _exit(wharf::cli::Main({argv + 1, argv + argc}));
}
