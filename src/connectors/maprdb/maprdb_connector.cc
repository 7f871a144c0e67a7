#include "connectors/maprdb/maprdb_connector.h"

#include "base/secrets.h"
#include "connectors/maprdb/maprdb_sink.h"

namespace wharf {
namespace {

/// A connection may stop short of the table that a target needs.
void SignIn(const std::string& url, ExportRequest& request) {
  request.target = std::string(url).insert(FindQuery(url), "/probe");
  request.key = {"_id"};
  MakeMaprDbSink(request.target, request)->Open("wharf_probe");
}

}  // namespace

ConnectorSpec MaprDbConnector() {
  return {.name = "MapR-DB",
          .schemes = {"maprdb"},
          .aliases = {"maprdb+http"},
          .target_options = {"staging", "state", "method"},
          .make_sink = MakeMaprDbSink,
          .probe = SignIn};
}

}  // namespace wharf
