#pragma once

#include "engine/sink.h"

namespace wharf {

/// A published data source, at a `tableau://` URL.
std::unique_ptr<Sink> MakeTableauSink(const std::string& url, const ExportRequest& request);

}  // namespace wharf
