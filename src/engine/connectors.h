#pragma once

#include <functional>
#include <memory>

#include "engine/request.h"
#include "engine/sink.h"
#include "engine/source.h"

namespace wharf {

/// How the engine reaches the two ends of a request, which must outlive what these return.
struct Connectors {
  std::function<std::unique_ptr<Source>(const ExportRequest&)> open_source;
  /// Does not wait for the target, so that connecting overlaps with opening the source.
  std::function<std::unique_ptr<Sink>(const ExportRequest&)> make_sink;
};

}  // namespace wharf
