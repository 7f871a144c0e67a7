#pragma once

#include "connectors/storage/storage.h"

namespace wharf {

/// The place that an s3://, gs://, abfs:// or hdfs:// URL names. It connects on first use.
/// `check_stop` is the program's `ThrowIfStopRequested`.
Location OpenObjectStore(const std::string& url, void (*check_stop)());

}  // namespace wharf
