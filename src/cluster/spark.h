#pragma once

#include <memory>

#include "engine/cluster.h"
#include "engine/request.h"

namespace wharf::cluster {

/// The Spark cluster that `--cluster` names. Throws if the label or `spark-submit` cannot be found.
std::unique_ptr<Cluster> OpenSpark(const ExportRequest& request);

}  // namespace wharf::cluster
