#pragma once

#include <mysql.h>

#include "connectors/mysql/address.h"

namespace wharf::mysql {

/// Gives each `ssl-mode` the meaning that it has in MySQL's own client. The library has no such
/// modes, and would check no host name on a loopback address, where a tunnel may end.
/// `handle` must be the next to connect on this thread.
void SetTls(MYSQL* handle, const Address& address);

}  // namespace wharf::mysql
