#pragma once

// A new table can be filled over several connections under a hidden name, and then be published by
// one rename. Such a stage is committed, so it outlives a crash; its run holds an advisory lock, by
// which the next run tells a leftover from the work of a live one.

#include <chrono>
#include <string>

#include "connectors/postgres/connection.h"

namespace wharf::postgres {

std::string NewStageName();

/// The statement by which a transaction claims the stage `name` as its own.
std::string ClaimStage(const std::string& name);

/// Lists the stages that the user could drop, for `DropAbandonedStages`.
extern const std::string_view kStagesQuery;

/// Call it outside a transaction. A stage that cannot be dropped now is left for a later run.
void DropAbandonedStages(Connection& connection, const Result& stages);

/// Ends the user's other sessions that are writing to a stage, as a task that hangs would be.
void EndSessionsOn(Connection& connection, const std::string& stage);

/// Whether anything could tell the stage's name or its commits from those of a plain load, as
/// logical replication and event triggers can.
bool IsStagingObservable(Connection& connection);

/// Waits for the snapshots that other sessions hold now to end. False if some outlast `patience`.
bool AwaitOpenSnapshots(Connection& connection, std::chrono::steady_clock::duration patience);

}  // namespace wharf::postgres
