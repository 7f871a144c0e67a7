#pragma once

#include "engine/sink.h"

namespace wharf {

/// A table of a push dataset, at a `powerbi://` URL.
std::unique_ptr<Sink> MakePowerBiSink(const std::string& url, const ExportRequest& request);

}  // namespace wharf
