#include "connectors/tableau/tableau_connector.h"

#include "base/secrets.h"
#include "connectors/hyper/install.h"
#include "connectors/tableau/tableau_sink.h"

namespace wharf {
namespace {

/// A connection may name no project or data source, so these are made up, and need not be found.
void SignIn(const std::string& url, ExportRequest& request) {
  hyper::FindEngine();
  request.target = std::string(url).insert(FindQuery(url), "/wharf/probe");
  try {
    MakeTableauSink(request.target, request)->Open("wharf_probe");
  } catch (const Error& error) {
    if (error.code() != Code::kNotFound) throw;
  }
}

}  // namespace

ConnectorSpec TableauConnector() {
  return {.name = "Tableau",
          .schemes = {"tableau"},
          .aliases = {"tableau+http"},
          .target_options = {"to-format", "state", "assume", "owner", "chunk-size"},
          .make_sink = MakeTableauSink,
          .probe = SignIn};
}

}  // namespace wharf
