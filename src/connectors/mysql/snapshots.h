#pragma once

#include "connectors/mysql/connection.h"

namespace wharf::mysql {

/// Commits, and waits a moment for the transactions that are open now to end. To those, a table
/// that was just filled looks empty. False if one remains, or if the user may not see them.
bool CommitAndAwaitSnapshots(Connection& connection);

/// Keeps that from waiting for a session in which this very process reads its source.
void MarkAsOwnSource(Connection& connection);

}  // namespace wharf::mysql
