#pragma once

#include "engine/sink.h"

namespace wharf {

/// A JSON table, at a `maprdb://` URL.
std::unique_ptr<Sink> MakeMaprDbSink(const std::string& url, const ExportRequest& request);

}  // namespace wharf
