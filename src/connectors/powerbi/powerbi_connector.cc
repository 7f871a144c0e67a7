#include "connectors/powerbi/powerbi_connector.h"

#include "base/secrets.h"
#include "base/strings.h"
#include "connectors/powerbi/powerbi_sink.h"

namespace wharf {
namespace {

void AimAtTable(const std::string& table, ExportRequest& request) {
  request.table = ReplaceAll(request.table.empty() ? "*" : request.table, "*", table);
}

/// A connection may stop at the workspace, short of the dataset that a target needs.
void SignIn(const std::string& url, ExportRequest& request) {
  const size_t query = FindQuery(url);
  std::vector<std::string> parts = Split(url.substr(0, query), '/');
  std::erase(parts, "");
  request.target = std::string(url).insert(query, parts.size() < 3 ? "/probe" : "");
  MakePowerBiSink(request.target, request)->Open("wharf_probe");
}

}  // namespace

ConnectorSpec PowerBiConnector() {
  return {.name = "Power BI",
          .schemes = {"powerbi"},
          .target_options = {"state", "assume", "retention"},
          .make_sink = MakePowerBiSink,
          .aim_at_table = AimAtTable,
          .probe = SignIn};
}

}  // namespace wharf
