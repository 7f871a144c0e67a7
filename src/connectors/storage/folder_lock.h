#pragma once

#include "connectors/storage/storage.h"

namespace wharf {

/// Waits until no other run holds the lock of a folder, and holds it while the result lives.
/// Throws `Code::kUnavailable` after `patience`.
std::unique_ptr<Claim> LockFolder(const Location& folder, std::chrono::milliseconds patience);

}  // namespace wharf
