#pragma once

#include "engine/connectors.h"

namespace wharf::cluster {

/// All that `wharf task` does, which Spark starts on a worker with a ticket on standard input. It
/// throws unless the share is staged, so that Spark tries again. The error holds no row's values.
void RunTaskProcess(const Connectors& connectors);

}  // namespace wharf::cluster
