#pragma once

#include "connectors/storage/storage.h"

namespace wharf::store {

/// A claim for a storage without locks: a file that names its process, and is written again and
/// again. A run on the same machine sees at once that the process has died; others, by its age.
std::unique_ptr<Claim> MakeLease(std::shared_ptr<Storage> storage, std::string path,
                                 std::chrono::seconds lease);

}  // namespace wharf::store
