#include "connectors/hyper/hyper_connector.h"

#include "connectors/files/location.h"
#include "connectors/hyper/extract_sink.h"

namespace wharf {
namespace {

bool NamesExtract(const std::string& location, const ExportRequest& request) {
  return IsExtract(Locate(location).path, request);
}

std::unique_ptr<Sink> MakeSink(const std::string& location, const ExportRequest& request) {
  return MakeExtractSink(Locate(location), request);
}

}  // namespace

ConnectorSpec HyperConnector() {
  return {.name = "an extract",
          .claims_target_file = NamesExtract,
          .target_options = {"to-format", "replace-where", "changes"},
          .make_sink = MakeSink};
}

}  // namespace wharf
