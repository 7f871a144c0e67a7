#pragma once

#include "catalog/catalog.h"

namespace wharf {

/// Sends the mails and webhooks that are due. One that fails is noted in its run's log, and tried
/// again later, for about a day. After a crash, one may arrive twice.
void SendNotices(Catalog& catalog);

}  // namespace wharf
