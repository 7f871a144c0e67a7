#pragma once

#include "connectors/postgres/connection.h"

namespace wharf::postgres {

/// Commits the open transaction. If the reply is lost, it connects again to ask how the transaction
/// ended, and throws `Code::kOutcomeUnknown` only if that cannot be learned.
void CommitSurely(Connection& connection, const Address& address);

}  // namespace wharf::postgres
