#pragma once

// Retention. The catalog forgets a file before it goes, and a chore stays until its work is done,
// so a crash can only leave more than is needed, and only until the next sweep.

#include <optional>

#include "base/file.h"
#include "catalog/catalog.h"

namespace wharf {

/// Notes that an object, and those that it reads now, may hold something that can go.
void PlanSweeps(Catalog& catalog, int64_t object);

/// Does the chores that are due. What is being read waits for a later call.
void Sweep(Catalog& catalog);

/// Forgets runs that ended more than `runs.keep-days` ago, and before their object's last success.
void ForgetOldRuns(Catalog& catalog);

/// A flock(2) that sweeps share. While it is held alone, no result is deleted.
std::optional<File> LockSweeps(const Catalog& catalog, int operation);

}  // namespace wharf
